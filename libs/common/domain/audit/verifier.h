#pragma once

#include <absl/status/status.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <string_view>

#include "libs/common/domain/audit/format.h"
#include "postern/v1/audit_chain.pb.h"

namespace postern::audit {

// The sequences to verify, with both ends included.
struct Range {
  int64_t from = 1;
  int64_t to = std::numeric_limits<int64_t>::max();
  // Whether archived entries must be given too. Otherwise an anchor stands for
  // them.
  bool with_archives = false;

  // Where to start reading, so that the first entry's link is checked too.
  int64_t ReadFrom() const { return std::max<int64_t>(from - 1, 1); }
};

// The error for a reader whose next page has gone behind a new anchor.
inline absl::Status ArchivedMeanwhile() {
  return absl::AbortedError(
      "the chain was archived while it was being read; try again");
}

// Follows one chain and stops at its first fault. The chain may come in parts,
// such as its archives and then what is live. It does no I/O, and holds only
// the checkpoints that it has yet to pass. `keys` must outlive it.
class ChainVerifier {
 public:
  // The first entry's link is taken on trust, unless the entry before it is
  // added too.
  ChainVerifier(const Keys& keys, Range range);

  // A checkpoint must come before the entry or anchor that it vouches for.
  void Expect(const v1::AuditCheckpoint& checkpoint);

  // Starts a part after `anchor`, or at the first entry if that is null. The
  // part must continue or overlap the one before it.
  void Begin(const v1::AuditAnchor* anchor);

  void Add(const v1::AuditRecord& record);

  // Says that there are no more entries.
  void Finish();

  // Makes the four calls above for a page of the live chain, the last part.
  void Add(const v1::ReadAuditChainResponse& page);

  bool broken() const { return verdict_.has_fault(); }
  const v1::VerifyAuditChainResponse& verdict() const { return verdict_; }

  // How many checkpoints were not compared, because their entries are archived.
  int unchecked() const { return unchecked_; }

  // The hash of the entry at `verified_through`.
  const std::string& hash() const { return hash_; }

 private:
  // What something beside the entries says that one of their hashes is.
  struct Claim {
    std::string_view source;
    std::string hash;
    bool is_signed = false;
    std::string why_untrusted;
  };

  bool done() const { return broken() || next_ > range_.to; }

  void Check(const v1::AuditRecord& record);
  void Pass(int64_t sequence, const std::string& hash);
  void Fault(int64_t sequence, v1::AuditFault::Reason reason,
             std::string detail);

  const Keys& keys_;
  const Range range_;
  int64_t next_;
  std::string hash_;  // Empty while the link is on trust.
  bool paging_ = false;
  int unchecked_ = 0;
  std::multimap<int64_t, Claim> claims_;
  v1::VerifyAuditChainResponse verdict_;
};

}  // namespace postern::audit
