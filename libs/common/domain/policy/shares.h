#pragma once

#include <span>
#include <vector>

namespace postern::policy {

// Divides `total` as evenly as `wants` allow: nobody gets more than they want,
// and what they leave goes to the rest. Odd units go to the earliest.
std::vector<int> FairShares(std::span<const int> wants, int total);

}  // namespace postern::policy
