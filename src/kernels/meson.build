library_sources += files('ntt/schedule.cpp', 'ntt/tile_kernels.cpp')
library_sources += files('lde/matrix_kernels.cpp')
