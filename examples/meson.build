subdir('bootstrap')

# Each fails if a call does, or if its result is wrong.
examples = {
  'mgpu-encrypted-product': files('encrypted_product.cpp'),
  'mgpu-ntt-c': files('c/ntt.c'),
  'mgpu-ntt-cpp': files('cpp/ntt.cpp'),
  'mgpu-example': files('example.cpp'),
  'mgpu-groth16-quotient': files('groth16_quotient.cpp'),
  'mgpu-stark-opening': files('stark_opening.cpp'),
  'mgpu-topology': files('topology.c'),
  'mgpu-scatter-gather': [
    files('scatter_gather/main.cpp'),
    have_cuda ? files('scatter_gather/kernel.cu') : [],
  ],
}

foreach name, sources : examples
  example = executable(
    name,
    sources,
    dependencies: [program_dep, cuda_runtime],
    link_language: 'cpp',
    build_rpath: '$ORIGIN',
  )
  test(name, example, env: {'MGPU_DEVICES': 'cpu,cpu,cpu'})
endforeach

if mpi.found()
  executable('mgpu-cluster', 'cluster.c', dependencies: mgpu_mpi_dep, build_rpath: '$ORIGIN')
endif
