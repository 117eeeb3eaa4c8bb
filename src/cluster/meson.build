library_sources += files(
  'host_group.cpp',
  'nccl_group.cpp',
)
