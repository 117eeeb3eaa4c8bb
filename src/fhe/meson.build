library_sources += files(
  'bfv.cpp',
  'calls.cpp',
  'generate.cpp',
  'scheme.cpp',
  'secret.cpp',
  'shares.cpp',
)
