# A file for each suite.
suite_sources = files(
  'ntt_suite.cpp',
  'bootstrap_suite.cpp',
  'cpu_suite.cpp',
  'distributed_suite.cpp',
  'fhe_scheme.cpp',
  'fhe_suite.cpp',
  'groth16_suite.cpp',
  'lde_suite.cpp',
  'rns_suite.cpp',
  'runtime_suite.cpp',
  'scaling_suite.cpp',
  'step_suite.cpp',
)

executable(
  'mgpu-bench',
  files('bench.cpp', 'bus.cpp', 'main.cpp', 'peers.cpp', 'primes.cpp', 'split_transform.cpp', 'suite.cpp'),
  suite_sources,
  have_cuda ? files('baselines.cpp', 'kernels.cu', 'products.cu', '../src/math/uint256.cpp') : [],
  link_with: [bootstrap_library, oracle_library],
  dependencies: [program_dep, cuda_runtime],
  link_language: 'cpp',
  cpp_args: '-Wno-restrict',  # GCC 12 sees overlaps in "text" + std::string that are not there
  build_rpath: '$ORIGIN',
)
