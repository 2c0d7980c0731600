#include "libs/common/platform/http/budget.h"

#include <algorithm>
#include <utility>

namespace postern::http {

Budget::Share::Share(Budget& budget, std::function<void()> evict)
    : budget_(budget), evict_(std::move(evict)) {}

Budget::Share::~Share() {
  StopWaiting();
  budget_.used_ -= bytes_;
}

bool Budget::Share::Resize(size_t bytes) {
  while (budget_.used_ - bytes_ + bytes > budget_.limit_) {
    if (!budget_.EvictOtherThan(*this)) return false;
  }
  budget_.used_ = budget_.used_ - bytes_ + bytes;
  bytes_ = bytes;
  return true;
}

void Budget::Share::StartWaiting() {
  StopWaiting();
  waiting_since_ = Clock::now();
  place_ = budget_.waiting_.insert(budget_.waiting_.end(), this);
}

void Budget::Share::StopWaiting() {
  if (place_) budget_.waiting_.erase(*place_);
  place_.reset();
}

bool Budget::EvictOtherThan(const Share& spared) {
  const auto oldest = std::ranges::find_if(
      waiting_, [&](const Share* share) { return share != &spared; });
  if (oldest == waiting_.end()) return false;
  Share& share = **oldest;
  if (Clock::now() - share.waiting_since_ < grace_) return false;
  share.StopWaiting();
  used_ -= std::exchange(share.bytes_, 0);
  share.evict_();
  return true;
}

}  // namespace postern::http
