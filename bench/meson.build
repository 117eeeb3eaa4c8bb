# A file for each suite.
suite_sources = files(
  'ntt_suite.cpp',
  'cpu_suite.cpp',
  'distributed_suite.cpp',
  'fhe_suite.cpp',
  'rns_suite.cpp',
  'runtime_suite.cpp',
)

# The tests check this against wrong results.
verify_library = static_library('verify', 'verify.cpp', include_directories: private_include)

configure_file(
  input: 'targets.hpp.in',
  output: 'targets.hpp',
  configuration: {'targets': import('fs').read('targets.tsv')},
)

executable(
  'mgpu-bench',
  files('bench.cpp', 'main.cpp', 'primes.cpp', 'suite.cpp'),
  suite_sources,
  have_cuda ? files('baselines.cpp', 'kernels.cu') : [],
  link_with: [verify_library, checker_library],
  dependencies: [program_dep, cuda_runtime],
  link_language: 'cpp',
  cpp_args: '-Wno-restrict',  # GCC 12 sees overlaps in "text" + std::string that are not there
  build_rpath: '$ORIGIN',
)
