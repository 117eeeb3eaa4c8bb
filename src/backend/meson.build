library_sources += files(
)

library_cuda_sources += files(
)
