#include "libs/common/domain/policy/shares.h"

#include <algorithm>

namespace postern::policy {

std::vector<int> FairShares(std::span<const int> wants, int total) {
  std::vector<int> shares(wants.size());
  std::vector<size_t> hungry;
  for (size_t i = 0; i < wants.size(); ++i) {
    if (wants[i] > 0) hungry.push_back(i);
  }
  while (total > 0 && !hungry.empty()) {
    const int helping = std::max(1, total / static_cast<int>(hungry.size()));
    for (const size_t i : hungry) {
      const int given = std::min({helping, wants[i] - shares[i], total});
      shares[i] += given;
      total -= given;
    }
    std::erase_if(hungry, [&](size_t i) { return shares[i] == wants[i]; });
  }
  return shares;
}

}  // namespace postern::policy
