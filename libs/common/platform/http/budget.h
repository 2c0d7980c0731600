#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <list>
#include <optional>

namespace postern::http {

using Clock = std::chrono::steady_clock;

// Bounds the memory that clients can tie up. When it runs out, those that have
// kept the server waiting longest lose theirs. Not thread-safe.
class Budget {
 public:
  // One connection's part. The budget must outlive it.
  class Share {
   public:
    Share(Budget& budget, std::function<void()> evict);
    Share(const Share&) = delete;
    ~Share();

    // Takes `bytes` in all, and evicts others to make room. False if there is
    // not enough even so, and then the share stays as it was.
    bool Resize(size_t bytes);

    // A share can be evicted only between these two.
    void StartWaiting();
    void StopWaiting();

   private:
    friend class Budget;

    Budget& budget_;
    const std::function<void()> evict_;
    size_t bytes_ = 0;
    Clock::time_point waiting_since_;
    std::optional<std::list<Share*>::iterator> place_;
  };

  // No share is evicted before it has waited for `grace`.
  Budget(size_t bytes, Clock::duration grace) : limit_(bytes), grace_(grace) {}

 private:
  bool EvictOtherThan(const Share& spared);

  const size_t limit_;
  const Clock::duration grace_;
  size_t used_ = 0;
  // The one that has waited longest comes first.
  std::list<Share*> waiting_;
};

}  // namespace postern::http
