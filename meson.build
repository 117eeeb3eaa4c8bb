project(
  'mgpu',
  'c',
  'cpp',
  version: '0.2.0',
  meson_version: '>= 1.7',
  default_options: {
    'buildtype': 'release',
    'b_ndebug': 'if-release',
    'c_std': 'c99',
    'cpp_std': 'c++20',
    'cuda_std': 'c++20',
    'libdir': 'lib',
    'warning_level': '3',
    'werror': true,
  },
)

cpp = meson.get_compiler('cpp')
threads = dependency('threads')

# First, because Meson would take an nvcc without C++20 for none at all.
nvcc = find_program('nvcc', required: false)
if get_option('cuda').allowed() and nvcc.found() and nvcc.version().version_compare('< 12.0')
  error(
    'nvcc is', nvcc.version(), 'and libmgpu needs CUDA 12.0 or later. For the CPU alone,',
    'pass -Dcuda=disabled to Meson, or MGPU_GPU_ARCHS=none to ./dev.',
  )
endif
have_cuda = add_languages('cuda', required: get_option('cuda'), native: false)

# The arithmetic in doubles is exact only if no compiler fuses a product with a sum on its own.
add_project_arguments('-ffp-contract=off', '-Wno-missing-field-initializers', language: 'cpp')
add_project_arguments('-DMGPU_HAVE_CUDA=' + have_cuda.to_int().to_string(), language: 'cpp')

cuda_runtime = dependency('', required: false)
if have_cuda
  cuda_runtime = dependency('cuda', modules: ['cudart_static'], include_type: 'system')
  cuda_args = [
    '-DMGPU_HAVE_CUDA=1',
    '--fmad=false',
    '--expt-relaxed-constexpr',
    '-Xfatbin=-compress-all',
    '-Xcompiler=-ffp-contract=off,-fvisibility=hidden',
    '-Xcompiler=-Wno-pedantic,-Wno-missing-field-initializers,-Wno-unknown-pragmas',
  ]
  # Given a call from device code to a host function, nvcc only warns, and emits an empty kernel.
  if get_option('werror') and not meson.is_subproject()
    cuda_args += '--Werror=all-warnings'
  else
    cuda_args += '--Werror=cross-execution-space-call'
  endif
  # The kernels come in two versions, sm_80's and sm_90's, and every other GPU gets one of them.
  # So architectures share half of their compilation, and the PTX suits all that come after sm_90.
  ptx = '80'
  foreach arch : get_option('gpu_archs')
    assert(arch.version_compare('>= 80'), f'gpu_archs has @arch@, and the kernels need 80 or later')
    source = '80'
    if arch.version_compare('>= 90')
      source = '90'
      ptx = '90'
    endif
    cuda_args += f'-gencode=arch=compute_@source@,code=sm_@arch@'
  endforeach
  if get_option('gpu_ptx')
    cuda_args += f'-gencode=arch=compute_@ptx@,code=compute_@ptx@'
  endif
  add_project_arguments(cuda_args, language: 'cuda')
endif

# A parent project's compiler may warn about things that ours does not.
target_options = meson.is_subproject() ? {'werror': false} : {}

public_include = include_directories('include')
private_include = include_directories('include', 'src', '.')

# Each directory adds to these lists.
library_sources = []
library_cuda_sources = []  # left out of a build without the toolkit
library_dependencies = [threads, dependency('dl'), cuda_runtime]

subdir('include')
subdir('src')
subdir('capi')

# Everything, with nothing hidden from a program that links it: the tests use this.
internal_library = static_library(
  'mgpu_internal',
  library_sources,
  have_cuda ? library_cuda_sources : [],
  cpp_pch: 'src/pch/pch.hpp',
  include_directories: private_include,
  dependencies: library_dependencies,
  gnu_symbol_visibility: 'inlineshidden',
  override_options: target_options,
  pic: true,
)
internal_dep = declare_dependency(
  link_with: internal_library,
  include_directories: private_include,
  dependencies: library_dependencies,
)

if get_option('python')
  subdir('bindings/python')
  subdir_done()
endif

soversion = 0
library = shared_library(
  'mgpu',
  link_whole: internal_library,
  dependencies: library_dependencies,
  # Handles that are never destroyed have threads, whose code dlclose must not take away.
  link_args: ['-Wl,--version-script=' + export_map.full_path(), '-Wl,-z,nodelete'],
  link_depends: export_map,
  link_language: 'cpp',
  version: meson.project_version(),
  soversion: soversion,
  install: true,
)
installed_libraries = [library]
install_symlink('libfhe_multi_gpu.so', pointing_to: 'libmgpu.so', install_dir: get_option('libdir'))

mgpu_dep = declare_dependency(link_with: library, include_directories: public_include)
meson.override_dependency('mgpu', mgpu_dep)

import('pkgconfig').generate(
  name: 'mgpu',
  description: 'Number-theoretic transforms and collectives on one or many GPUs',
  libraries: ['-L${libdir}', '-lmgpu'],
)
subdir('cmake')

# A library of its own, so that libmgpu does not depend on MPI.
mpi = dependency('mpi', language: 'c', required: get_option('mpi'), include_type: 'system')
mgpu_mpi_dep = dependency('', required: false)
if mpi.found()
  # Only MPI's C interface is linked, so its header must leave out the C++ one.
  mpi = declare_dependency(dependencies: mpi, compile_args: ['-DOMPI_SKIP_MPICXX', '-DMPICH_SKIP_MPICXX'])
  mpi_library = shared_library(
    'mgpu_mpi',
    'src/cluster/mpi.cpp',
    dependencies: [mgpu_dep, mpi],
    gnu_symbol_visibility: 'inlineshidden',
    override_options: target_options,
    version: meson.project_version(),
    soversion: soversion,
    build_rpath: '$ORIGIN',
    install_rpath: '$ORIGIN',
    install: true,
  )
  installed_libraries += mpi_library
  mgpu_mpi_dep = declare_dependency(link_with: mpi_library, dependencies: [mgpu_dep, mpi])
  meson.override_dependency('mgpu-mpi', mgpu_mpi_dep)
  import('pkgconfig').generate(
    name: 'mgpu-mpi',
    description: 'Groups of libmgpu contexts over MPI',
    libraries: ['-L${libdir}', '-lmgpu_mpi'],
    requires: 'mgpu',
  )
endif

alias_target('libmgpu', installed_libraries)

if not meson.is_subproject()
  # The checker and the benchmark use the library as any program does, through its C ABI.
  program_dep = declare_dependency(
    link_with: library,
    include_directories: private_include,
    dependencies: threads,
  )
  subdir('tests/oracle')
  subdir('tests/check')
  subdir('examples')
  subdir('bench')
  subdir('tests')
endif

summary({'CUDA': have_cuda, 'MPI': mpi.found()}, bool_yn: true)
if have_cuda
  summary({'GPU architectures': get_option('gpu_archs'), 'PTX': get_option('gpu_ptx')}, bool_yn: true, list_sep: ', ')
endif
