#include <mgpu/version.h>

uint32_t mgpu_version(void) { return MGPU_VERSION; }
