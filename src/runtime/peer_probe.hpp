// Peer access that is known to work. Some systems grant it and then lose or garble the data.
#pragma once

#include <vector>

#include "runtime/context.hpp"

namespace mgpu {

// Blocking. Grants each device access to every other that allows it, and revokes it where test data
// does not arrive. Bit b of entry a of the result says that a's access to b was revoked.
std::vector<u64> connect_peers(const Context& context);

}  // namespace mgpu
