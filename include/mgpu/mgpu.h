/* All of libmgpu's C interface. <mgpu/core.h> states the rules that every function follows. */
#ifndef MGPU_MGPU_H
#define MGPU_MGPU_H

#include <mgpu/cluster.h>
#include <mgpu/collective.h>
#include <mgpu/context.h>
#include <mgpu/core.h>
#include <mgpu/distributed.h>
#include <mgpu/fhe.h>
#include <mgpu/graph.h>
#include <mgpu/memory.h>
#include <mgpu/ntt.h>
#include <mgpu/poly.h>
#include <mgpu/rns.h>
#include <mgpu/stream.h>
#include <mgpu/version.h>

#endif
