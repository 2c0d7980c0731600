#pragma once

#include <absl/time/time.h>

#include <atomic>
#include <chrono>

#include "libs/common/domain/policy/policy.h"
#include "libs/common/domain/policy/right_of_way.h"
#include "libs/common/platform/crypto/keyring.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/sandbox/pool.h"
#include "libs/common/platform/settings/settings.h"
#include "services/dispatcher/settler.h"
#include "services/dispatcher/tracer.h"
#include "services/dispatcher/waiting_listeners.h"
#include "services/dispatcher/waiting_senders.h"

namespace postern::dispatcher {

// What the dispatcher's APIs share. They serve relays, senders and listeners.
struct Dispatcher {
  const settings::Settings& settings;
  db::Database& db;
  const crypto::Keyring keyring;
  const policy::Policy defaults;
  policy::RightOfWay right_of_way;
  WaitingSenders senders;
  WaitingListeners listeners{db};
  Settler settler{db, defaults, senders};
  Tracer tracer{settings};
  sandbox::Pool sandboxes;
  std::atomic<bool> stopping = false;
};

inline absl::Duration Since(std::chrono::steady_clock::time_point time) {
  return absl::FromChrono(std::chrono::steady_clock::now() - time);
}

}  // namespace postern::dispatcher
