project('ntt', 'cpp', default_options: ['cpp_std=c++20'])

# The installed library, or else a copy of its source in subprojects/mgpu.
executable('ntt', 'ntt.cpp', dependencies: dependency('mgpu', allow_fallback: true))
