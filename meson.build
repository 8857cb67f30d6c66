project(
  'foldwise',
  'c', 'cython',
  meson_version: '>=1.4',
  default_options: ['buildtype=release', 'c_std=c11'],
)

py = import('python').find_installation(pure: false)
cc = meson.get_compiler('c')

install_subdir('src/foldwise', install_dir: py.get_install_dir())
subdir('pyx')
