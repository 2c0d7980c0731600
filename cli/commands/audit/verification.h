#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "cli/client.h"
#include "libs/common/domain/audit/format.h"
#include "libs/common/domain/audit/verifier.h"
#include "postern/v1/audit_chain.pb.h"

namespace postern::cli {

// Verifies the selected chains on this machine. Give it checkpoints, then
// archives from the oldest on, and then an export or the live log. An error
// means that it could not look; a fault is in a chain's verdict. `keys` must
// outlive it.
class Verification {
 public:
  Verification(const audit::Keys& keys, v1::ListAuditChainsRequest selection,
               audit::Range range = {})
      : keys_(keys), selection_(std::move(selection)), range_(range) {}

  absl::Status AddKeptCheckpoints(const std::string& path);
  absl::Status AddArchive(const std::string& directory) {
    return AddPart(directory, false);
  }

  // These two end it. A chain that they lack, but that is known of, is broken.
  absl::Status AddExport(const std::string& directory);
  absl::Status AddLive(const Client& client);

  const std::map<audit::ChainId, audit::ChainVerifier>& chains() const {
    return chains_;
  }

 private:
  // Null if the chain is not selected.
  audit::ChainVerifier* VerifierOf(const audit::ChainId& chain);
  absl::Status AddPart(const std::string& directory, bool is_last);

  const audit::Keys& keys_;
  const v1::ListAuditChainsRequest selection_;
  const audit::Range range_;
  std::map<audit::ChainId, audit::ChainVerifier> chains_;
  // The anchor's sequence in the latest part of each chain.
  std::map<audit::ChainId, int64_t> starts_;
};

// Feeds `verifier` the live chain, for as long as it wants more.
absl::Status VerifyLive(const Client& client, const audit::ChainId& chain,
                        audit::Range range, audit::ChainVerifier& verifier);

}  // namespace postern::cli
