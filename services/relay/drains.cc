#include "services/relay/drains.h"

#include <absl/time/clock.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <string>

#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/sources/listing.h"

namespace postern::relay {
namespace {

// The short rest lets a batch gather. The long one is what an event can wait
// after a quiet spell, and keeps fifty idle sources to a few percent of a core.
constexpr loop::Pace kDrainPace{.busy = absl::Milliseconds(15),
                                .idle = absl::Milliseconds(500)};

// In a rolling update, the relays that have a new source get this long to show.
constexpr absl::Duration kLongestUnheld = absl::Minutes(1);

}  // namespace

Drains::Running::Running(std::unique_ptr<Drain> started)
    : drain(std::move(started)),
      loop("source " + drain->config().name, kDrainPace,
           [this] { return drain->Step(); }) {
  loop.Start();
}

Drains::~Drains() {
  for (Running& running : running_) running.loop.RequestStop();
  // Each gives up its lease as soon as it can, whichever others still hang.
  while (!running_.empty()) {
    running_.remove_if([](const Running& old) { return !old.loop.InPass(); });
    if (!running_.empty()) absl::SleepFor(absl::Milliseconds(5));
  }
}

absl::StatusOr<std::vector<sources::Config>> Drains::ReadFile() const {
  if (settings_.sources.empty()) return std::vector<sources::Config>();
  ASSIGN_OR_RETURN(std::vector<sources::Config> configs,
                   dialects::ReadConfigs(settings_.sources));
  for (const sources::Config& config : configs) {
    RETURN_IF_ERROR(
        Annotate("source " + config.name,
                 dialects::Open(config, settings_.database_timeout).status()));
  }
  return configs;
}

absl::StatusOr<loop::Progress> Drains::Refresh() {
  stopping_.remove_if([](const Running& old) { return !old.loop.InPass(); });
  ASSIGN_OR_RETURN(const std::vector<sources::Config> configs, ReadFile());
  RETURN_IF_ERROR(Match(configs));

  std::vector<std::string> names(configs.size());
  std::ranges::transform(configs, names.begin(), &sources::Config::name);
  ASSIGN_OR_RETURN(const std::vector<std::string> gone,
                   db_.Transact([&](db::Transaction& tx) {
                     return sources::Unlist(
                         tx, names,
                         std::min(settings_.reclaim_after, kLongestUnheld));
                   }));
  for (const std::string& name : gone)
    spdlog::warn("source {} is in no relay's `sources`, and is not drained",
                 name);
  return loop::Progress::kDone;
}

absl::Status Drains::Match(const std::vector<sources::Config>& configs) {
  for (auto next = running_.begin(); next != running_.end();) {
    const auto old = next++;
    if (std::ranges::count(configs, old->drain->config()) > 0) continue;
    old->loop.RequestStop();
    // One that can end at once gives up its lease before its successor asks.
    if (old->loop.InPass())
      stopping_.splice(stopping_.end(), running_, old);
    else
      running_.erase(old);
  }
  for (const sources::Config& config : configs) {
    if (std::ranges::any_of(running_, [&](const Running& running) {
          return running.drain->config() == config;
        }))
      continue;
    ASSIGN_OR_RETURN(auto source,
                     dialects::Open(config, settings_.database_timeout));
    running_.emplace_back(std::make_unique<Drain>(
        db_, settings_, config, std::move(source), on_stored_));
    spdlog::info("source {}: watching {}", config.name,
                 Printable(config.layout.TableName()));
  }
  return absl::OkStatus();
}

}  // namespace postern::relay
