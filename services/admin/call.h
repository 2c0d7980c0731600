#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>

#include "libs/common/domain/access/access.h"
#include "libs/common/domain/audit/format.h"
#include "libs/common/domain/guard/guard.h"
#include "libs/common/domain/guard/proxies.h"
#include "libs/common/domain/policy/policy.h"
#include "libs/common/platform/crypto/keyring.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/sandbox/pool.h"
#include "libs/common/platform/settings/settings.h"
#include "libs/common/store/answers/keeper.h"
#include "postern/v1/endpoint_service.pb.h"
#include "postern/v1/key.pb.h"

namespace postern::admin {

// What admin's handlers share.
struct Admin {
  const settings::Settings& settings;
  db::Database& db;
  const crypto::Keyring& keyring;
  const audit::Keys& audit_keys;
  const guard::AddressGuard& guard;
  const guard::TrustedProxies& proxies;
  const policy::Policy& defaults;
  // Where browsers reach the portal.
  std::string_view origin;
  const v1::Portal& portal;
  sandbox::Pool& sandboxes;
};

// A change made through the admin API, as the audit log is told of it.
struct Change {
  // The log puts `postern.` before it.
  std::string_view action;
  std::string scope = std::string(audit::kEnvironmentScope);
  std::string target;
  // JSON. A tenant can read its own chain, so this holds no secret and none of
  // the operator's notes.
  std::string context;
};

// One call that has been authorized. Every handler is a function of this and a
// request.
struct Call : Admin {
  const v1::Key& caller;
  std::string ip;
  answers::Ticket ticket;

  absl::Status Check(access::Action action,
                     const access::Resource& resource) const {
    return access::Check(caller, action, resource);
  }
  bool May(access::Action action, const access::Resource& resource) const {
    return access::May(caller, action, resource);
  }

  // The tenant that a request's `tenant` means. It is empty if that means all.
  absl::StatusOr<std::string> Tenant(const std::string& named) const;

  // Runs code in the caller's turn.
  sandbox::Call Sandbox() const {
    return sandboxes.For(caller.environment() + "/" + caller.tenant());
  }

  // Records a change in the audit log. Call it in the transaction that makes
  // the change, after its last lock. It punches the ticket too.
  absl::Status Audit(db::Transaction& tx, Change change) const;
};

}  // namespace postern::admin
