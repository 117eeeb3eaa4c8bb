library_sources += files(
  'buffer.cpp',
  'capture.cpp',
  'cpu/cpu_device.cpp',
  'cpu/cpu_stream.cpp',
  'cpu/four_step_kernels.cpp',
  'cpu/lde_kernels.cpp',
  'cpu/machine.cpp',
  'cpu/memory_pool.cpp',
  'cpu/ntt_avx2.cpp',
  'cpu/ntt_kernels.cpp',
  'cpu/poly_kernels.cpp',
  'cpu/queue.cpp',
  'cpu/recording.cpp',
  'cpu/rns_kernels.cpp',
  'cpu/thread_pool.cpp',
  'device.cpp',
  'fault.cpp',
  'stream.cpp',
  'watch.cpp',
  'cuda/nvlink.cpp',
)

library_cuda_sources += files(
  'cuda/api.cpp',
  'cuda/copy_kernels.cu',
  'cuda/four_step_kernels.cu',
  'cuda/cuda_device.cpp',
  'cuda/cuda_graph.cpp',
  'cuda/cuda_stream.cpp',
  'cuda/key_switch_head.cu',
  'cuda/key_switch_tail.cu',
  'cuda/ntt_kernels.cu',
  'cuda/open.cpp',
  'cuda/poly_kernels.cpp',
  'cuda/retired_memory.cpp',
  'cuda/launch.cu',
  'cuda/lde_kernels.cu',
  'cuda/rns_kernels.cu',
  'cuda/vendor_handles.cpp',
)

if not have_cuda
  library_sources += files('cuda/absent.cpp')
endif

# As many as kNttShards in cuda/ntt_shard.hpp.
foreach shard : range(32)
  library_cuda_sources += configure_file(
    input: 'cuda/ntt_shard.cu.in',
    output: f'ntt_shard_@shard@.cu',
    configuration: {'SHARD': shard},
  )
endforeach

# The prime fields of AllFields in kernels/poly/jobs.hpp.
foreach base : ['Montgomery31', 'Montgomery<u32>', 'Goldilocks', 'Montgomery<u64>', 'Montgomery<Uint256>']
  library_cuda_sources += configure_file(
    input: 'cuda/poly_shard.cu.in',
    output: 'poly_shard_@0@.cu'.format(base.underscorify()),
    configuration: {'BASE': base},
  )
endforeach

# As many as kLdeShards in cuda/lde_shard.hpp.
foreach shard : range(8)
  library_cuda_sources += configure_file(
    input: 'cuda/lde_shard.cu.in',
    output: f'lde_shard_@shard@.cu',
    configuration: {'SHARD': shard},
  )
endforeach
