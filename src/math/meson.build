library_sources += files(
  'primes.cpp',
  'uint256.cpp',
)
