# Each kernel, and whether it gains from a second build for x86-64-v3.
kernels = {
  'cpu': false,

  # Counting
  'count': true,
  'distinct': true,
  'encode': true,
  'multilabel': true,
  'prune': true,
  'scan': true,
  'score': false,
  'texts': false,

  # Curves
  'rank': true,

  # Splitting
  'balance': true,
  'folds': true,
  'gather': false,
  'keyed': false,
  'shuffle': true,

  # Scaling
  'arrow': true,
  'cells': false,
  'plans': true,
  'ranges': true,
  'scale': true,
}

cython_args = [
  '-X', 'boundscheck=@0@'.format(get_option('boundscheck') ? 'True' : 'False'),
  '-X', 'wraparound=False,cdivision=True,initializedcheck=False,binding=False,autotestdict=False',
  '-I', meson.current_source_dir(),
]

# Fused multiply-adds would give the two builds different bits.
c_args = cc.get_supported_arguments('-ffp-contract=off', '-fno-math-errno', '-fno-trapping-math')
c_args += '-DNPY_NO_DEPRECATED_API=NPY_2_0_API_VERSION'
c_args += '-DNPY_TARGET_VERSION=NPY_2_0_API_VERSION'

# Compiler builtins reach the kernels as macros, which are harmless where a builtin is absent.
has_prefetch = cc.has_function('__builtin_prefetch')
c_args += '-DFOLDWISE_PREFETCH=' + (has_prefetch ? '__builtin_prefetch' : '(void)')

v3_check = '__builtin_cpu_supports("x86-64-v3")'
has_v3 = cc.links('int main(void) { return !@0@; }'.format(v3_check), args: '-march=x86-64-v3')
c_args += '-DFOLDWISE_RUNS_V3=' + (has_v3 ? v3_check : '0')

numpy_include = run_command(py, '-c', 'import numpy; print(numpy.get_include())', check: true)
numpy = declare_dependency(compile_args: '-I' + numpy_include.stdout().strip())

foreach kernel, gains_from_v3 : kernels
  builds = {kernel: []}
  if gains_from_v3 and has_v3
    builds += {kernel + '_v3': ['-march=x86-64-v3']}
  endif
  foreach module, arch_args : builds
    py.extension_module(
      module,
      kernel + '.pyx',
      cython_args: cython_args + ['--module-name', 'foldwise._kernels.' + module],
      c_args: c_args + arch_args,
      dependencies: numpy,
      subdir: 'foldwise/_kernels',
      install: true,
    )
  endforeach
endforeach
