// A group whose engine moves host memory, such as MPI.
#pragma once

#include <mgpu/cluster.h>

#include "collective/group.hpp"

namespace mgpu {

// Calls transport.release when the group goes, but not if this throws.
std::shared_ptr<Group> make_host_group(Device& device, const mgpu_transport& transport);

}  // namespace mgpu
