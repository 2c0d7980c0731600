#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "libs/common/platform/loop/loop.h"
#include "libs/common/store/queue/leases.h"
#include "postern/internal/v1/transformed.pb.h"
#include "services/dispatcher/dispatcher.h"
#include "services/dispatcher/outcomes.h"
#include "services/dispatcher/recipient.h"
#include "services/dispatcher/shipment.h"

namespace postern::dispatcher {

// Holds leases while their transformations run, so that no Lease call waits for
// code. A later call collects them:
//
//   Add --> look for a stored result --> run the code --> store --> Collect
//
// Thread-safe; the arguments must outlive it.
class Transformer {
 public:
  Transformer(Dispatcher& dispatcher, OwnReports& reports);
  ~Transformer() { Stop(); }

  // Whether a lease has to come this way.
  static bool Handles(const Recipient& recipient, const queue::Lease& lease);

  // How many more of a tenant's endpoint's deliveries it can take on.
  int Room(const std::string& tenant_key);

  // `storage` holds the text that the lease points to.
  void Add(std::shared_ptr<Recipient> recipient, const queue::Lease& lease,
           std::shared_ptr<const void> storage);

  // Adds what is ready, as far as it fits.
  void Collect(Shipment& shipment);

  // Gives back all that it holds and all that it is given later, and waits for
  // the code that is running.
  void Stop();

  loop::Loop& loop() { return loop_; }

 private:
  using Clock = std::chrono::steady_clock;

  struct Item {
    std::shared_ptr<Recipient> recipient;
    queue::Lease lease;
    std::shared_ptr<const void> storage;
    Clock::time_point added = Clock::now();
    // Empty if it goes as it is.
    std::optional<internal::v1::Transformed> result;
    // Why its code failed. Its result is then blank, and marks the delivery as
    // one that must never go as it is.
    std::string error;
    // What it counts for.
    int64_t bytes = 0;
  };
  using Items = std::list<Item>;

  struct Load {
    int items = 0;
    int64_t bytes = 0;
  };

  absl::StatusOr<loop::Progress> Pass();
  absl::Status LookUp(Items& items);
  void Submit(Item item);
  void Run(Item& item, const sandbox::Call& call);
  absl::Status Store(Items& items);

  void MoveTo(Items& stage, Item item);
  void End(Item& item, internal::v1::Outcome::Kind kind,
           std::string_view error = "");
  void GiveBack(Items& items);
  // Makes an item count for `bytes`. With zero it no longer counts at all.
  void Charge(Item& item, int64_t bytes);

  Dispatcher& dispatcher_;
  OwnReports& reports_;
  const absl::Duration longest_wait_;
  std::atomic<bool> stopping_ = false;

  std::mutex mutex_;
  Items to_look_up_;
  Items to_store_;
  Items ready_;
  std::map<std::string, Load> loads_;
  int64_t bytes_ = 0;
  int running_ = 0;
  std::condition_variable none_running_;

  // Renderers are not thread-safe.
  std::mutex collecting_;
  loop::Loop loop_;
};

}  // namespace postern::dispatcher
