// What the support headers take from HIP's cooperative groups. The model runs one block at a time,
// so it has no barrier for a grid.
#pragma once
#include "hip_runtime.h"

namespace cooperative_groups {

struct grid_group {
  bool is_valid() const { return false; }
  void sync() const { abort(); }
};
struct multi_grid_group : grid_group {};
inline grid_group this_grid() { return {}; }
inline multi_grid_group this_multi_grid() { return {}; }

} // namespace cooperative_groups
