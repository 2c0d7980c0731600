#pragma once

#include <absl/status/statusor.h>

#include <atomic>
#include <mutex>
#include <string>
#include <vector>

#include "libs/common/domain/policy/attempt.h"
#include "libs/common/platform/loop/loop.h"
#include "libs/common/platform/settings/settings.h"
#include "libs/common/store/queue/entry.h"
#include "libs/common/store/queue/leases.h"
#include "postern/internal/v1/lease.pb.h"

namespace postern::dispatcher {

// Gives the events that came with a sampled traceparent their spans, and posts
// those to an OTLP collector in the background. An attempt's span id follows
// from its lease, so any replica can end it. Thread-safe.
class Tracer {
 public:
  explicit Tracer(const settings::Settings& settings);

  // Names a lease to a sender. It has the traceparent if the attempt is traced.
  internal::v1::LeaseKey KeyOf(const queue::Lease& lease) const;

  // The traceparent with the attempt's span in it. Empty if it is not traced.
  static std::string ParentForReceiver(const internal::v1::LeaseKey& key);

  // The attempt's span and, for a first attempt, that of the wait before it, in
  // OTLP's JSON with a comma between them.
  static std::string SpansOf(const internal::v1::LeaseKey& key,
                             const queue::Entry& entry,
                             const policy::Attempt& attempt);

  // Never blocks. It drops them if the collector is far behind.
  void Export(std::string spans);

  // Ends the post that is under way, and makes no other.
  void Stop() { stopping_ = true; }

  loop::Loop& loop() { return loop_; }

 private:
  absl::StatusOr<loop::Progress> Pass();
  absl::Status Post(const std::string& body);

  const std::string url_;
  const std::vector<std::string> headers_;
  std::atomic<bool> stopping_ = false;
  std::mutex mutex_;
  std::vector<std::string> waiting_;
  loop::Loop loop_;
};

}  // namespace postern::dispatcher
