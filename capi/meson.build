export_map = files('exports.map')[0]

library_sources += files(
  'version.cpp',
  'cluster.cpp',
  'collective.cpp',
  'context.cpp',
  'distributed.cpp',
  'fhe.cpp',
  'graph.cpp',
  'guard.cpp',
  'handles.cpp',
  'memory.cpp',
  'multi_gpu.cpp',
  'multi_gpu_ntt.cpp',
  'ntt.cpp',
  'rns.cpp',
  'stream.cpp',
)
