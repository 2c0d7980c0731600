#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "libs/common/domain/audit/format.h"
#include "postern/v1/audit_chain.pb.h"

namespace postern::audit {

// Follows one chain and stops at its first fault. It does no I/O, and holds
// only the anchors that it has yet to pass. `keys` must outlive it.
class ChainVerifier {
 public:
  // The link from `from` to the entry before it is taken on trust.
  ChainVerifier(const Keys& keys, int64_t from);

  // A checkpoint must come before the entry that it vouches for.
  void Expect(const v1::AuditCheckpoint& checkpoint);
  void Add(const v1::AuditRecord& record);

  // Says that there are no more entries.
  void Finish();

  // Calls Expect, Add and, on the last page, Finish for one page.
  void Add(const v1::ReadAuditChainResponse& page);

  bool broken() const { return verdict_.has_fault(); }
  const v1::VerifyAuditChainResponse& verdict() const { return verdict_; }

  // The hash of the entry at `verified_through`.
  const std::string& hash() const { return hash_; }

 private:
  // What a checkpoint, or the recorded head, says of one sequence.
  struct Anchor {
    std::string hash;
    bool is_checkpoint = false;
    std::string why_untrusted;

    const char* name() const {
      return is_checkpoint ? "a checkpoint" : "the recorded head";
    }
  };

  void Check(const v1::AuditRecord& record);
  void PassAnchors(const v1::AuditRecord& record);
  void Fault(int64_t sequence, v1::AuditFault::Reason reason,
             std::string detail);

  const Keys& keys_;
  const int64_t from_;
  int64_t next_;
  std::string hash_;  // Empty while the link is on trust.
  std::multimap<int64_t, Anchor> anchors_;
  v1::VerifyAuditChainResponse verdict_;
};

}  // namespace postern::audit
