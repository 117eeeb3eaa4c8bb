# A file for each format. They register themselves, so programs link the library whole.
checker_library = static_library(
  'checker',
  'checker.cpp',
  'row.cpp',
  'ntt.cpp',
  'polymul.cpp',
  include_directories: private_include,
  override_options: {'optimization': '1'},
)

checker = executable(
  'mgpu-check',
  'main.cpp',
  link_whole: checker_library,
  dependencies: program_dep,
  build_rpath: '$ORIGIN',
)
test('vectors', checker, args: ['--max-log-n', '20', meson.project_source_root() / 'tests/vectors'], timeout: 1200)
