#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "libs/common/platform/db/database.h"
#include "libs/common/platform/loop/loop.h"

namespace postern::relay {

// Finds tenants by their aliases. Those who ask during one query share the
// next. It remembers nothing, since a uid can pass to another customer.
// Thread-safe; `db` must outlive it.
class Applications {
 public:
  // It gets the tenant, or NOT_FOUND. It must not block.
  using Found = std::function<void(const absl::StatusOr<std::string>&)>;

  explicit Applications(db::Database& db);

  // Never blocks.
  void Find(std::string_view environment, std::string_view alias, Found found);

 private:
  // Those who wait, by the alias's key.
  using Wanted = std::multimap<std::string, Found>;

  loop::Progress LookUp();
  Wanted TakeWanted();

  db::Database& db_;
  std::mutex mutex_;
  Wanted wanted_;
  loop::Loop loop_;
};

}  // namespace postern::relay
