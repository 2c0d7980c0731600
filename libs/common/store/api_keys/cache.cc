#include "libs/common/store/api_keys/cache.h"

#include <absl/time/clock.h>

#include <memory>
#include <ranges>
#include <utility>

#include "libs/common/platform/crypto/hash.h"
#include "libs/common/store/api_keys/api_keys.h"

namespace postern::api_keys {
namespace {

constexpr std::chrono::seconds kMemory(4);
constexpr std::chrono::seconds kRenewal(3);
// After a wrong secret the next query waits, so that a flood makes few of them.
constexpr absl::Duration kPause = absl::Milliseconds(10);

}  // namespace

Cache::Cache(db::Database& db)
    : db_(db), loop_("keys", {absl::Seconds(10), absl::Seconds(10)}, [this] {
        return LookUp();
      }) {
  loop_.Start();
}

void Cache::Find(std::string_view secret, Found found) {
  const std::string hash = crypto::Sha256(secret);
  const Clock::time_point now = Clock::now();
  std::unique_lock lock(mutex_);
  const auto known = known_.find(hash);
  if (known == known_.end() || now - known->second.read_at > kMemory) {
    wanted_[hash].push_back(std::move(found));
    return loop_.Wake();
  }
  if (now - known->second.read_at > kRenewal &&
      !std::exchange(known->second.renewing, true)) {
    wanted_.try_emplace(hash);
    loop_.Wake();
  }
  const access::Caller key = known->second.key;
  lock.unlock();
  found(key);
}

loop::Progress Cache::LookUp() {
  const Clock::time_point now = Clock::now();
  ForgetStale(now);
  Wanted wanted = TakeWanted();
  if (wanted.empty()) return loop::Progress::kIdle;
  const auto hashes = std::views::keys(wanted);
  const absl::StatusOr<std::map<std::string, v1::Key>> keys =
      FindByHashes(db_, std::vector(hashes.begin(), hashes.end()));
  if (!keys.ok()) {
    // Those who came meanwhile fail too, and do not wait for a second timeout.
    for (const Wanted& failed : {std::move(wanted), TakeWanted()}) {
      for (const Found& found : std::views::values(failed) | std::views::join)
        found(keys.status());
    }
    return loop::Progress::kMore;
  }

  for (const auto& [hash, waiting] : wanted) {
    absl::StatusOr<access::Caller> key = absl::UnauthenticatedError(
        "authorization: the key is unknown or revoked, or has expired");
    if (const auto stored = keys->find(hash); stored != keys->end()) {
      key = std::make_shared<const v1::Key>(stored->second);
      const std::lock_guard lock(mutex_);
      known_[hash] = {*key, now};
    }
    for (const Found& found : waiting) found(key);
  }
  if (keys->size() < wanted.size()) absl::SleepFor(kPause);
  return loop::Progress::kMore;
}

Cache::Wanted Cache::TakeWanted() {
  const std::lock_guard lock(mutex_);
  return std::exchange(wanted_, {});
}

void Cache::ForgetStale(Clock::time_point now) {
  const std::lock_guard lock(mutex_);
  if (now - tidied_at_ < kMemory) return;
  tidied_at_ = now;
  std::erase_if(known_, [&](const auto& item) {
    return now - item.second.read_at > kMemory;
  });
}

}  // namespace postern::api_keys
