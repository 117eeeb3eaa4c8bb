/* Prints the devices of MGPU_DEVICES, else of "auto", and the links between them. */
#include <mgpu/mgpu.h>
#include <stdio.h>
#include <stdlib.h>

static void ensure(mgpu_status status) {
  if (status == MGPU_SUCCESS) return;
  fprintf(stderr, "%s\n", mgpu_last_error());
  exit(EXIT_FAILURE);
}

static void print_device(const mgpu_context* context, uint32_t device) {
  const double gibibyte = 1 << 30;
  mgpu_device_info info = {.struct_size = sizeof info};
  uint64_t free_bytes = 0;
  uint64_t total_bytes = 0;
  ensure(mgpu_device_get_info(context, &info, device));
  ensure(mgpu_device_get_memory(context, &free_bytes, &total_bytes, device));
  printf("%2u  %s: ", device, info.name);
  if (info.kind == MGPU_DEVICE_CUDA) {
    printf("GPU %d at %s, sm_%u%u, %u multiprocessors", info.cuda_ordinal, info.pci_bus_id,
           info.compute_major, info.compute_minor, info.multiprocessors);
  } else {
    printf("%u threads", info.multiprocessors);
  }
  printf(", %.1f of %.1f GiB free\n", (double)free_bytes / gibibyte,
         (double)total_bytes / gibibyte);
}

static const char* describe_link(uint32_t flags) {
  if (flags & MGPU_LINK_FAILED_PROBE) return "faulty";
  if (!(flags & MGPU_LINK_DIRECT)) return "staged";
  if (flags & MGPU_LINK_SAME_GPU) return "same";
  return flags & MGPU_LINK_NVLINK ? "NVLink" : "direct";
}

int main(void) {
  const mgpu_options options = {.struct_size = sizeof options,
                                .devices = getenv("MGPU_DEVICES") ? NULL : "auto"};
  mgpu_context* context = NULL;
  ensure(mgpu_init(&options, &context));
  const uint32_t count = mgpu_device_count(context);
  for (uint32_t device = 0; device < count; ++device) print_device(context, device);

  printf("\nfrom\\to");
  for (uint32_t to = 0; to < count; ++to) printf("%8u", to);
  for (uint32_t from = 0; from < count; ++from) {
    printf("\n%7u", from);
    for (uint32_t to = 0; to < count; ++to) {
      uint32_t flags = 0;
      ensure(mgpu_device_get_link(context, &flags, from, to));
      printf("%8s", from == to ? "-" : describe_link(flags));
    }
  }
  printf("\n");
  mgpu_cleanup(context);
  return EXIT_SUCCESS;
}
