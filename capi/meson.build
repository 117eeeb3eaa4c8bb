export_map = files('exports.map')[0]

library_sources += files(
  'version.cpp',
  'collective.cpp',
  'context.cpp',
  'graph.cpp',
  'guard.cpp',
  'handles.cpp',
  'memory.cpp',
  'multi_gpu.cpp',
  'ntt.cpp',
  'stream.cpp',
)
