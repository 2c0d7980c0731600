#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <utility>
#include <variant>

#include "libs/common/domain/guard/broker_url.h"
#include "services/sender/egress.h"
#include "services/sender/job.h"
#include "services/sender/resolver.h"

namespace postern::sender {

// A producer that waits looks at its line this often.
inline constexpr std::chrono::milliseconds kLineCheck(50);

inline constexpr std::string_view kCheckLogin =
    "; check login.username and login.password";

// The way to one endpoint's broker, and how long a producer may still wait on
// it. Thread-safe; `egress` and `resolver` must outlive it.
class Line {
 public:
  Line(const Egress& egress, Resolver& resolver, guard::BrokerUrl url,
       std::shared_ptr<const Connection> connection)
      : egress_(egress),
        resolver_(resolver),
        url_(std::move(url)),
        connection_(std::move(connection)) {}
  ~Line() { Watch(-1); }

  const Egress& egress() const { return egress_; }
  const guard::BrokerUrl& url() const { return url_; }
  const Connection& connection() const { return *connection_; }

  // Waits for the addresses of a host that the guard permits.
  std::variant<Route, Outcome> Find(const guard::Destination& host) const;

  void SetDeadline(Clock::time_point deadline) { deadline_ = deadline; }
  Clock::time_point deadline() const { return deadline_; }

  // From now on its time is always up.
  void Cut() { cut_ = true; }
  bool is_cut() const { return cut_; }
  bool TimeIsUp() const { return cut_ || Clock::now() >= deadline(); }

  // For a library that can block without limit: names the socket that Enforce
  // shuts once the time is up. -1 means none.
  void Watch(int socket);
  void Enforce();

  // While this is set, Enforce also shuts a socket that has brought far more
  // than any greeting has.
  void SetGreeting(bool greeting) { greeting_ = greeting; }

 private:
  const Egress& egress_;
  Resolver& resolver_;
  const guard::BrokerUrl url_;
  const std::shared_ptr<const Connection> connection_;
  std::atomic<Clock::time_point> deadline_ = Clock::time_point::max();
  std::atomic<bool> cut_ = false;
  std::atomic<bool> greeting_ = false;

  std::mutex mutex_;
  // A duplicate, so that its number cannot pass to another socket.
  int watched_ = -1;
};

}  // namespace postern::sender
