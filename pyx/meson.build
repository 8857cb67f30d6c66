# Each folder lists its kernels, and whether each gains from a second build for x86-64-v3.
kernels = {}
foreach folder : [
  'common', 'inputs', 'confusion', 'losses', 'scores', 'uncertainty', 'folds', 'scaling'
]
  subdir(folder)
endforeach

cython_args = [
  '-X', 'boundscheck=@0@'.format(get_option('boundscheck') ? 'True' : 'False'),
  '-X', 'wraparound=False,cdivision=True,initializedcheck=False,binding=False,autotestdict=False',
  '-I', meson.current_source_dir() / 'common',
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

foreach path, gains_from_v3 : kernels
  kernel = path.split('/')[1]
  builds = {kernel: []}
  if gains_from_v3 and has_v3
    builds += {kernel + '_v3': ['-march=x86-64-v3']}
  endif
  foreach module, arch_args : builds
    py.extension_module(
      module,
      path + '.pyx',
      cython_args: cython_args + ['--module-name', 'foldwise._kernels.' + module],
      c_args: c_args + arch_args,
      dependencies: numpy,
      subdir: 'foldwise/_kernels',
      install: true,
    )
  endforeach
endforeach
