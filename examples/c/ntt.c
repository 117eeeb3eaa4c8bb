/* Evaluates 1 + 2X + 3X^2 + 4X^3 at the fourth roots of unity modulo 17.
 *
 *   cc ntt.c $(pkg-config --cflags --libs mgpu) */
#include <inttypes.h>
#include <mgpu/mgpu.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void ensure(mgpu_status status) {
  if (status == MGPU_SUCCESS) return;
  fprintf(stderr, "%s\n", mgpu_last_error());
  exit(EXIT_FAILURE);
}

int main(void) {
  const mgpu_options options = {.struct_size = sizeof options, .devices = "auto"};
  mgpu_context* context = NULL;
  ensure(mgpu_init(&options, &context));
  mgpu_stream* stream = mgpu_context_stream(context, 0);

  const uint64_t prime = 17;
  const mgpu_ntt_config config = {
      .struct_size = sizeof config, .log_n = 2, .moduli = &prime, .modulus_count = 1};
  mgpu_ntt_plan* plan = NULL;
  ensure(mgpu_ntt_plan_create(context, &config, &plan));

  uint64_t values[4] = {1, 2, 3, 4};
  const mgpu_ntt_options natural = {.struct_size = sizeof natural,
                                    .evaluation_order = MGPU_ORDER_NATURAL};
  void* data = NULL;
  ensure(mgpu_alloc_upload(stream, &data, sizeof values, values, sizeof values));
  ensure(mgpu_ntt_forward(plan, stream, data, data, 1, &natural));
  ensure(mgpu_download(stream, values, data, sizeof values));

  ensure(mgpu_free(stream, data));
  mgpu_ntt_plan_destroy(plan);
  mgpu_cleanup(context);

  printf("C:");
  for (int i = 0; i < 4; ++i) printf(" %" PRIu64, values[i]);
  printf("\n");
  const uint64_t expected[4] = {10, 6, 15, 7};
  return memcmp(values, expected, sizeof values) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
