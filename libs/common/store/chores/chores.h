#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "libs/common/domain/policy/policy.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/loop/loop.h"
#include "libs/common/platform/settings/settings.h"
#include "libs/common/store/pass.h"
#include "postern/v1/upkeep.pb.h"

namespace postern::chores {

inline constexpr const char* kRetriesChore = "retries";
inline constexpr const char* kStreamsChore = "audit_streams";

// Something that time triggers, in every environment.
struct Chore {
  std::string name;
  std::string summary;

  // Whether this process's settings leave it on.
  bool enabled = false;
  loop::Pace pace;

  // Runs one pass, and records its success. Not thread-safe.
  std::function<absl::StatusOr<Pass>()> run;
};

enum class Trigger : uint8_t {
  kSchedule,  // A pass runs if it is due and no other replica is at it.
  kOperator,  // A pass runs now, once no other replica is running one.
};

// Every chore. The arguments must outlive them.
std::vector<Chore> MakeChores(db::Database& db,
                              const settings::Settings& settings,
                              const policy::Policy& defaults, Trigger trigger);

// When each of `chores` last succeeded, on any replica.
absl::StatusOr<v1::ListChoresResponse> ListChores(
    db::Database& db, const std::vector<Chore>& chores);

}  // namespace postern::chores
