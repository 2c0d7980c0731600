#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "cli/client.h"
#include "cli/command.h"
#include "libs/common/domain/audit/format.h"
#include "postern/v1/audit_chain.pb.h"

// What the `audit` commands have in common.

namespace postern::cli {

// The flags that choose chains.
inline Parameters ChainFlags() {
  return {{"--environment", "NAME", "environment",
           "Only this environment. Default: all that the key reaches."},
          {"--scope", "SCOPE", "scopes",
           "Only this chain: tenant:ID, environment or platform. Repeatable.",
           Form::kRepeated}};
}

inline constexpr Parameter kPublicKey{
    "--public-key", "KEY", "",
    "A key to trust, or @FILE. Repeatable. Default: admin's.", Form::kRepeated};

// The public keys that were given. If there are none, those that the service
// trusts, unless `client` is null.
absl::StatusOr<audit::Keys> TrustedKeys(const Arguments& arguments,
                                        const Client* client);

absl::StatusOr<std::vector<v1::AuditChain>> ListChains(
    const Client& client, const v1::ListAuditChainsRequest& selection);

// Such as "live tenant:acme", escaped.
std::string ChainText(const audit::ChainId& chain);

// Gives `handle` a chain's pages from `from` on, until it returns false.
absl::Status ReadChain(const Client& client, const audit::ChainId& chain,
                       int64_t from,
                       const std::function<absl::StatusOr<bool>(
                           const v1::ReadAuditChainResponse&)>& handle);

// Such as "broken at sequence 7 (changed content): ...", escaped.
std::string FaultText(const v1::AuditFault& fault);

// Fails if no chain was found, or none for one of the scopes that were asked
// for.
absl::Status CheckFound(const Arguments& arguments,
                        const std::set<std::string>& scopes);

Command AuditArchiveCommand();
Command AuditCheckpointCommand();
Command AuditChainsCommand();
Command AuditExportCommand();
Command AuditVerifyCommand();

}  // namespace postern::cli
