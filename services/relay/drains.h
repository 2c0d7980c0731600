#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <list>
#include <memory>
#include <utility>
#include <vector>

#include "libs/common/platform/db/database.h"
#include "libs/common/platform/loop/loop.h"
#include "libs/common/platform/settings/settings.h"
#include "services/relay/drain.h"

namespace postern::relay {

// Keeps a drain running for each source in the file that `sources` names. Each
// has a thread of its own, so one that hangs delays no other. Not thread-safe;
// `db` and `settings` must outlive it.
class Drains {
 public:
  Drains(db::Database& db, const settings::Settings& settings,
         std::function<void()> on_stored)
      : db_(db), settings_(settings), on_stored_(std::move(on_stored)) {}
  ~Drains();

  // Refuses a file with a malformed source.
  absl::StatusOr<std::vector<sources::Config>> ReadFile() const;

  // Starts and stops drains to match the file. While it is bad, they go on as
  // they were.
  absl::StatusOr<loop::Progress> Refresh();

 private:
  struct Running {
    explicit Running(std::unique_ptr<Drain> started);

    const std::unique_ptr<Drain> drain;
    loop::Loop loop;
  };

  absl::Status Match(const std::vector<sources::Config>& configs);

  db::Database& db_;
  const settings::Settings& settings_;
  const std::function<void()> on_stored_;
  std::list<Running> running_;
  // These have been told to stop, and may still be waiting for their source.
  std::list<Running> stopping_;
};

}  // namespace postern::relay
