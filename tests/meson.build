test_sources = files(
  'main.cpp',
  'math_test.cpp',
  'version_test.cpp',
  'distributed/batches_test.cpp',
  'distributed/cluster_test.cpp',
  'distributed/multi_gpu_test.cpp',
  'distributed/nccl_ranks_test.cpp',
  'distributed/nccl_test.cpp',
  'distributed/rank_trials.cpp',
  'distributed/transform_test.cpp',
  'distributed/trial.cpp',
  'fhe/batch_test.cpp',
  'fhe/fused_test.cpp',
  'fhe/key_test.cpp',
  'fhe/matrix_test.cpp',
  'fhe/party.cpp',
  'fhe/random_test.cpp',
  'fhe/scheme_test.cpp',
  'lde/extension_test.cpp',
  'lde/matrix_test.cpp',
  'ntt/call_test.cpp',
  'ntt/catalogue_test.cpp',
  'ntt/checked.cpp',
  'ntt/load_test.cpp',
  'ntt/plan_test.cpp',
  'ntt/property_test.cpp',
  'ntt/scenario.cpp',
  'ntt/size_test.cpp',
  'ntt/stepped_test.cpp',
  'ntt/warp_model.cpp',
  'oracle/verify_test.cpp',
  'poly/call_test.cpp',
  'poly/recipes_test.cpp',
  'poly/steps_test.cpp',
  'poly/trial.cpp',
  'rns/base_test.cpp',
  'rns/limbwise_test.cpp',
  'rns/model.cpp',
  'rns/stepped_key_switch.cpp',
  'rns/steps_test.cpp',
  'runtime/collective_test.cpp',
  'runtime/context_test.cpp',
  'runtime/copy_kernel_test.cpp',
  'runtime/endurance_test.cpp',
  'runtime/footprint_test.cpp',
  'runtime/graph_test.cpp',
  'runtime/memory_test.cpp',
  'runtime/multi_gpu_test.cpp',
  'runtime/process_test.cpp',
  'runtime/rehearsal.cpp',
  'runtime/stream_test.cpp',
  'support/devices.cpp',
)

# Left out of a build without the toolkit.
test_cuda_sources = files(
  'ntt/cuda_test.cpp',
  'runtime/cuda_test.cpp',
  'runtime/kernels.cu',
)

catch2 = dependency(
  'catch2',
  version: '>= 3.3',
  required: get_option('tests'),
  include_type: 'system',
  default_options: {'werror': false, 'tests': false, 'install': false},
)
if catch2.found()
  # Hundreds of kernels, which would take minutes to optimize and take seconds to run.
  stepped_kernels = static_library(
    'stepped_kernels',
    'lde/stepped_kernels.cpp',
    'ntt/stepped_kernels.cpp',
    # They run on one thread, and of the sanitizers only the check of bounds is worth its minutes.
    cpp_args: ['-g0', '-fno-sanitize=thread,undefined', '-fno-sanitize-address-use-after-scope'],
    include_directories: private_include,
    override_options: {'optimization': '0'},
  )
  # Apart from the rest in a unity build, where mgpu.hpp's names would meet the library's own.
  checker_tests = static_library(
    'checker_tests',
    'checker_test.cpp',
    include_directories: private_include,
    dependencies: catch2,
    override_options: {'optimization': '0'},
  )
  tests = executable(
    'mgpu-tests',
    test_sources,
    have_cuda ? test_cuda_sources : [],
    cpp_args: '-DMGPU_PROJECT_VERSION="@0@"'.format(meson.project_version()),
    cpp_pch: 'pch/pch.hpp',
    dependencies: [internal_dep, catch2],
    link_with: [oracle_library, stepped_kernels],
    link_whole: [checker_library, checker_tests],
    link_language: 'cpp',
    override_options: {'optimization': '1'},
  )
  fake_nvml = shared_library('fake_nvml', 'runtime/fake_nvml.c')
  test('tests', tests, depends: [library, fake_nvml], timeout: 1200)
  if have_cuda
    subdir('cuda_model')
  endif
endif

owners = executable('mgpu-owners-test', 'owners.cpp', dependencies: program_dep, build_rpath: '$ORIGIN')
test('owners', owners)
