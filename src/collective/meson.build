library_sources += files(
  'collectives.cpp',
  'group.cpp',
  'indexed.cpp',
  'partition.cpp',
  'staging.cpp',
  'transport.cpp',
)
