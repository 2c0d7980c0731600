#include "services/sender/budget.h"

#include <algorithm>

namespace postern::sender {
namespace {

constexpr int64_t kRequestOverhead = 1 << 10;
constexpr int64_t kSmallPortion = 128 << 10;

// The most that the dispatcher puts in one response.
constexpr Load kLargestPortion{.requests = 1000, .bytes = 8 << 20};

}  // namespace

int64_t BudgetedBytes(const SignedRequest& request) {
  return std::ssize(request.body()) + kRequestOverhead;
}

Load Budget::Reserve() {
  const std::lock_guard lock(mutex_);
  const int64_t free = limit_.bytes - held_.bytes;
  const Load portion{
      .requests =
          std::min(limit_.requests - held_.requests, kLargestPortion.requests),
      .bytes = std::clamp(free - limit_.bytes / 4,
                          std::min(free, kSmallPortion), kLargestPortion.bytes),
  };
  if (closed_ || portion.requests <= 0 || portion.bytes <= kRequestOverhead)
    return {};
  held_.requests += portion.requests;
  held_.bytes += portion.bytes;
  return portion;
}

void Budget::Release(Load load, Load kept) {
  const std::lock_guard lock(mutex_);
  held_.requests -= load.requests - kept.requests;
  held_.bytes -= load.bytes - kept.bytes;
  if (held_.requests == 0) emptied_.notify_all();
}

void Budget::Close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
}

bool Budget::AwaitEmpty(Clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  return emptied_.wait_until(lock, deadline,
                             [&] { return held_.requests == 0; });
}

}  // namespace postern::sender
