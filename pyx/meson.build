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

# GCC 11 and clang 14 can build for x86-64-v3, but cannot ask a processor for it by that name. So
# its features are asked for one by one. Clang 14 has no name for the last three, which every
# processor with the others has too.
has_v3 = host_machine.cpu_family() == 'x86_64' and cc.has_argument('-march=x86-64-v3')
v3_checks = []
foreach feature : has_v3 ? ['avx2', 'bmi', 'bmi2', 'fma', 'f16c', 'lzcnt', 'movbe'] : []
  check = '__builtin_cpu_supports("@0@")'.format(feature)
  if cc.links('int main(void) { return !@0@; }'.format(check))
    v3_checks += check
  endif
endforeach
has_v3 = v3_checks.length() >= 4
c_args += '-DFOLDWISE_RUNS_V3=' + (has_v3 ? '(@0@)'.format('&&'.join(v3_checks)) : '0')
if host_machine.cpu_family() == 'x86_64' and not has_v3
  warning('This compiler builds no x86-64-v3 kernels, so foldwise will be slower than it could be.')
endif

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
