library_sources += files(
  'collectives.cpp',
  'indexed.cpp',
  'partition.cpp',
  'staging.cpp',
  'transport.cpp',
)
