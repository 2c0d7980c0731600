#include "services/relay/applications.h"

#include <ranges>
#include <utility>
#include <vector>

#include "libs/common/domain/svix/convert.h"
#include "libs/common/domain/tenant.h"
#include "libs/common/store/tenants/tenants.h"

namespace postern::relay {

Applications::Applications(db::Database& db)
    : db_(db),
      loop_("applications", {absl::Seconds(10), absl::Seconds(10)},
            [this] { return LookUp(); }) {
  loop_.Start();
}

void Applications::Find(std::string_view environment, std::string_view alias,
                        Found found) {
  const std::lock_guard lock(mutex_);
  wanted_.emplace(TenantKey(environment, alias), std::move(found));
  loop_.Wake();
}

loop::Progress Applications::LookUp() {
  Wanted wanted = TakeWanted();
  if (wanted.empty()) return loop::Progress::kIdle;
  const auto keys = std::views::keys(wanted);
  const auto tenant_keys = db_.Transact([&](db::Transaction& tx) {
    return tenants::Resolve(tx, std::vector(keys.begin(), keys.end()));
  });
  // Those who came meanwhile fail too, and do not wait for a second timeout.
  if (!tenant_keys.ok()) wanted.merge(TakeWanted());

  for (const auto& [alias_key, found] : wanted) {
    if (!tenant_keys.ok()) {
      found(tenant_keys.status());
    } else if (const auto tenant = tenant_keys->find(alias_key);
               tenant != tenant_keys->end()) {
      found(std::string(TenantOf(tenant->second)));
    } else {
      found(svix::NoSuchApplication(TenantOf(alias_key)));
    }
  }
  return loop::Progress::kMore;
}

Applications::Wanted Applications::TakeWanted() {
  const std::lock_guard lock(mutex_);
  return std::exchange(wanted_, {});
}

}  // namespace postern::relay
