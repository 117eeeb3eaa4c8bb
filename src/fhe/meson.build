library_sources += files(
  'bfv.cpp',
  'encrypt.cpp',
  'evaluate.cpp',
  'keygen.cpp',
  'linear_transform.cpp',
  'matrix.cpp',
  'scheme.cpp',
  'secret.cpp',
)
