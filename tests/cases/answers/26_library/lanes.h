#pragma once
namespace lib {
typedef unsigned Mask;
constexpr Mask everyone = ~Mask(0);
int launchRanks(int *out, int warps, int lanes);
}
