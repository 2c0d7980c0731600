#include "services/sender/resolver.h"

#include <netdb.h>

#include <algorithm>
#include <cerrno>
#include <mutex>
#include <system_error>
#include <thread>
#include <unordered_map>
#include <utility>

#include "libs/common/platform/metrics/metrics.h"
#include "libs/common/platform/status.h"

namespace postern::sender {
namespace {

// A name's owner chooses how many addresses it has; this bounds their cost.
constexpr size_t kMaxAddresses = 32;

// Most lookups end sooner, and this leaves time to test the resolver before
// even a short request times out.
constexpr std::chrono::milliseconds kSlowLookup(200);

struct Answer {
  absl::StatusOr<std::vector<guard::Address>> addresses;
  Clock::time_point renew_at;
  Clock::time_point expires_at;
};

absl::Status ResolverDown() {
  return absl::UnavailableError("the sender's resolver is not answering");
}

bool SaysNothingOfTheName(const absl::Status& status) {
  return absl::IsResourceExhausted(status) || absl::IsUnavailable(status);
}

Obstacle FailedLookup(const absl::Status& status, bool temporary = false) {
  return {
      SaysNothingOfTheName(status) ? Outcome::RETURNED : Outcome::UNANSWERED,
      fmt::format("name lookup: {}", Message(status)), temporary};
}

// False if the process may have no more threads.
bool RunDetached(std::function<void()> work) {
  try {
    std::thread(std::move(work)).detach();
    return true;
  } catch (const std::system_error&) {
    return false;
  }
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
    if (code == EAI_AGAIN || code == EAI_FAIL || code == EAI_SYSTEM)
      return absl::UnavailableError(gai_strerror(code));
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
  // Blocks. The result is UNAVAILABLE only if our resolver is at fault.
  absl::StatusOr<std::vector<guard::Address>> LookUp(const std::string& host) {
    const Clock::time_point began = Clock::now();
    absl::StatusOr<std::vector<guard::Address>> addresses = lookup(host);
    if (!absl::IsUnavailable(addresses.status())) return addresses;

    TestResolver();
    const std::lock_guard lock(mutex);
    // An earlier test counts too, since the resolver may only just be back.
    if (failed_at >= began) return ResolverDown();
    return absl::NotFoundError(addresses.status().message());
  }

  // Blocks.
  void TestResolver() {
    const Clock::time_point began = Clock::now();
    const absl::Status status = lookup(std::string(kControlName)).status();
    const std::lock_guard lock(mutex);
    if (SaysNothingOfTheName(status)) {
      failed_at = Clock::now();
      failed_tests.Increment();
    } else {
      worked_at = std::max(worked_at, began);
    }
  }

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

  // When each running lookup began.
  std::unordered_map<std::string, Clock::time_point> running;

  // When the latest test that passed began, and the latest that failed ended.
  Clock::time_point worked_at;
  Clock::time_point failed_at;

  // Whether a test that CheckIfSlow started is running.
  bool testing = false;

  prometheus::Counter& failed_tests =
      metrics::Counter("postern_sender_resolver_failures_total",
                       "Tests of the sender's own DNS resolver that failed.");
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
  if (!StartLookup(host))
    return Obstacle{Outcome::RETURNED, "name lookup: too many at once", true};

  const Clock::time_point began = state_->running.at(host);
  const bool in_doubt = state_->testing || state_->failed_at >= began;
  if (in_doubt && state_->worked_at < began)
    return FailedLookup(ResolverDown(), /*temporary=*/true);
  return Obstacle{Outcome::UNANSWERED, "name lookup: timed out", true};
}

void Resolver::CheckIfSlow() {
  const std::lock_guard lock(state_->mutex);
  const Clock::time_point now = Clock::now();
  const auto is_unexplained = [&](const auto& lookup) {
    const Clock::time_point began = lookup.second;
    return now >= began + kSlowLookup && state_->worked_at < began;
  };
  if (state_->testing || std::ranges::none_of(state_->running, is_unexplained))
    return;
  state_->testing = RunDetached([state = state_] {
    state->TestResolver();
    const std::lock_guard ended(state->mutex);
    state->testing = false;
  });
}

// Says whether `host` is now being looked up. The caller holds the mutex.
bool Resolver::StartLookup(const std::string& host) {
  if (state_->running.contains(host)) return true;
  if (std::ssize(state_->running) >= state_->limits.lookups) return false;
  const bool started = RunDetached(
      [state = state_, host] { state->Record(host, state->LookUp(host)); });
  if (started) state_->running.emplace(host, Clock::now());
  return started;
}

}  // namespace postern::sender
