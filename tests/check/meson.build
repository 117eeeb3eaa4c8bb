# A file for each format. They register themselves, so programs link the library whole.
checker_library = static_library(
  'checker',
  'checker.cpp',
  'format.cpp',
  'mpirun.cpp',
  'row.cpp',
  'sharded.cpp',
  'table.cpp',
  'ntt.cpp',
  'matrix_lde.cpp',
  'polymul.cpp',
  'field_ops.cpp',
  'groth16.cpp',
  'rns.cpp',
  'bfv.cpp',
  'key_switching.cpp',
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

# What --ranks starts. The alias is everything that `./dev check` may need.
checkers = [checker]
if mpi.found()
  checkers += executable(
    'mgpu-check-mpi',
    'mpi_main.cpp',
    link_whole: checker_library,
    dependencies: [program_dep, mgpu_mpi_dep],
    build_rpath: '$ORIGIN',
  )
endif
alias_target('checkers', checkers)
