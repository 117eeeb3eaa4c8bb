library_sources += files(
  'calls.cpp',
  'chunks.cpp',
  'conversion.cpp',
  'limbwise.cpp',
  'switcher.cpp',
  'switcher_setup.cpp',
  'tables.cpp',
)
