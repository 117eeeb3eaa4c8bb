# The package, with the whole library inside its extension. pyproject.toml leads here.
python = import('python').find_installation(pure: false)
nanobind = run_command(python, '-c', 'import nanobind; print(nanobind.__path__[0])', check: true)
nanobind = nanobind.stdout().strip()
nanobind_dep = declare_dependency(
  compile_args: ['-isystem' + nanobind / 'include', '-isystem' + nanobind / 'ext/robin_map/include'],
  dependencies: python.dependency(include_type: 'system'),
)
nanobind_library = static_library(
  'nanobind',
  nanobind / 'src/nb_combined.cpp',
  cpp_args: '-fno-strict-aliasing',
  dependencies: nanobind_dep,
  gnu_symbol_visibility: 'hidden',
  override_options: {'warning_level': '0', 'unity': 'off'},
)

core = python.extension_module(
  '_core',
  files(
    'extension/call.cpp',
    'extension/context.cpp',
    'extension/fhe.cpp',
    'extension/field.cpp',
    'extension/integers.cpp',
    'extension/module.cpp',
    'extension/operand.cpp',
    'extension/plan.cpp',
    'extension/rns.cpp',
    'extension/switching_key.cpp',
  ),
  include_directories: public_include,
  dependencies: [nanobind_dep, library_dependencies],
  link_with: nanobind_library,
  link_whole: internal_library,
  # It keeps to its own library and CUDA runtime, whatever else the process has loaded.
  link_args: '-Wl,-Bsymbolic',
  link_language: 'cpp',
  # Most of a file's time goes to nanobind's headers.
  override_options: {'unity': 'on', 'unity_size': 16},
  subdir: 'mgpu',
  install: true,
  install_tag: 'python-runtime',
)

custom_target(
  output: '_core.pyi',
  command: [python, '-m', 'nanobind.stubgen', '-q', '-P', '-m', '_core', '-i', '@OUTDIR@', '-o', '@OUTPUT@'],
  depends: core,
  install: true,
  install_dir: python.get_install_dir() / 'mgpu',
  install_tag: 'python-runtime',
)

python.install_sources(
  'src/mgpu/__init__.py',
  'src/mgpu/_frameworks.py',
  'src/mgpu/_words.py',
  'src/mgpu/py.typed',
  subdir: 'mgpu',
)
