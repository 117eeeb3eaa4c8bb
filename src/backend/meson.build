library_sources += files(
  'buffer.cpp',
  'capture.cpp',
  'cpu/cpu_device.cpp',
  'cpu/cpu_stream.cpp',
  'cpu/machine.cpp',
  'cpu/memory_pool.cpp',
  'cpu/queue.cpp',
  'cpu/recording.cpp',
  'cpu/thread_pool.cpp',
  'device.cpp',
  'fault.cpp',
  'stream.cpp',
  'cuda/nvlink.cpp',
)

library_cuda_sources += files(
  'cuda/api.cpp',
  'cuda/copy_kernels.cu',
  'cuda/cuda_device.cpp',
  'cuda/cuda_graph.cpp',
  'cuda/cuda_stream.cpp',
  'cuda/vendor_handles.cpp',
)

if not have_cuda
  library_sources += files('cuda/absent.cpp')
endif
