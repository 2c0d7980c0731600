#include "services/sender/resolver.h"

#include <netdb.h>

#include <cerrno>
#include <mutex>
#include <system_error>
#include <thread>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "libs/common/platform/status.h"

namespace postern::sender {
namespace {

// A name's owner chooses how many addresses it has; this bounds their cost.
constexpr size_t kMaxAddresses = 32;

struct Answer {
  absl::StatusOr<std::vector<guard::Address>> addresses;
  Clock::time_point renew_at;
  Clock::time_point expires_at;
};

Obstacle FailedLookup(const absl::Status& status) {
  return {absl::IsResourceExhausted(status) ? Outcome::RETURNED
                                            : Outcome::UNANSWERED,
          fmt::format("name lookup: {}", Message(status))};
}

}  // namespace

absl::StatusOr<std::vector<guard::Address>> SystemLookup(
    const std::string& host) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  errno = 0;
  if (const int code = getaddrinfo(host.c_str(), nullptr, &hints, &found)) {
    // Without a descriptor, glibc may claim that the name does not exist.
    if (errno == EMFILE || errno == ENFILE || code == EAI_MEMORY)
      return absl::ResourceExhaustedError("out of file descriptors or memory");
    return absl::NotFoundError(gai_strerror(code));
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found,
                                                                 freeaddrinfo);
  std::vector<guard::Address> addresses;
  for (; found != nullptr && addresses.size() < kMaxAddresses;
       found = found->ai_next) {
    addresses.push_back(guard::Address::Of(*found->ai_addr));
  }
  return addresses;
}

// Shared with the lookups' threads.
struct Resolver::State {
  void Record(const std::string& host,
              absl::StatusOr<std::vector<guard::Address>> addresses) {
    const std::lock_guard lock(mutex);
    const Clock::time_point now = Clock::now();
    if (answers.size() >= limits.names) answers.clear();

    Answer& answer = answers[host];
    if (addresses.ok()) {
      answer = {std::move(addresses), now + limits.answer_life,
                now + 2 * limits.answer_life};
    } else {
      // If a renewal fails, the old answer is still used until it expires.
      answer.renew_at = now + limits.failure_life;
      if (answer.expires_at < answer.renew_at)
        answer = {std::move(addresses), answer.renew_at, answer.renew_at};
    }
    running.erase(host);
    if (on_progress) on_progress();
  }

  const Lookup lookup;
  const Limits limits;

  std::function<void()> on_progress;
  std::mutex mutex;
  std::unordered_map<std::string, Answer> answers;
  std::unordered_set<std::string> running;
};

Resolver::Resolver(Lookup lookup, std::function<void()> on_progress,
                   Limits limits)
    : state_(new State{std::move(lookup), limits, std::move(on_progress)}) {}

Resolver::~Resolver() {
  const std::lock_guard lock(state_->mutex);
  state_->on_progress = nullptr;
}

std::variant<std::vector<guard::Address>, Obstacle> Resolver::Find(
    const std::string& host) {
  const std::lock_guard lock(state_->mutex);
  const Clock::time_point now = Clock::now();

  if (const auto found = state_->answers.find(host);
      found != state_->answers.end() && now < found->second.expires_at) {
    const Answer& answer = found->second;
    if (now >= answer.renew_at) StartLookup(host);
    if (answer.addresses.ok()) return *answer.addresses;
    return FailedLookup(answer.addresses.status());
  }
  if (StartLookup(host))
    return Obstacle{Outcome::UNANSWERED, "name lookup: timed out", true};
  return Obstacle{Outcome::RETURNED, "name lookup: too many at once", true};
}

// Says whether `host` is now being looked up. The caller holds the mutex.
bool Resolver::StartLookup(const std::string& host) {
  if (state_->running.contains(host)) return true;
  if (std::ssize(state_->running) >= state_->limits.lookups) return false;
  try {
    std::thread([state = state_, host] {
      state->Record(host, state->lookup(host));
    }).detach();
  } catch (const std::system_error&) {
    return false;  // The process may have no more threads.
  }
  state_->running.insert(host);
  return true;
}

}  // namespace postern::sender
