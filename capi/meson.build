export_map = files('exports.map')[0]

library_sources += files(
  'version.cpp',
)
