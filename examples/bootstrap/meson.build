# The benchmark links these too. They see only the public headers.
bootstrap_library = static_library(
  'bootstrap',
  'arithmetic.cpp',
  'ciphertexts.cpp',
  'client.cpp',
  'coefficients_to_slots.cpp',
  'cosine.cpp',
  'dft.cpp',
  'encoder.cpp',
  'linear_transform.cpp',
  'modular_reduction.cpp',
  'modulus_raise.cpp',
  'scheme.cpp',
  'setup.cpp',
  'slots_to_coefficients.cpp',
  dependencies: mgpu_dep,
  override_options: {'optimization': '2', 'unity': 'on', 'unity_size': 16},
)

bootstrap = executable(
  'mgpu-bootstrap',
  'main.cpp',
  dependencies: mgpu_dep,
  link_with: bootstrap_library,
  override_options: {'optimization': '2'},
  build_rpath: '$ORIGIN',
)
test('mgpu-bootstrap', bootstrap, env: {'MGPU_DEVICES': 'cpu,cpu,cpu'})
