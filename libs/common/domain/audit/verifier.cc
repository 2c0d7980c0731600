#include "libs/common/domain/audit/verifier.h"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace postern::audit {

using v1::AuditFault;

ChainVerifier::ChainVerifier(const Keys& keys, int64_t from)
    : keys_(keys),
      from_(std::max<int64_t>(from, 1)),
      next_(from_),
      hash_(from_ == 1 ? NoHash() : "") {}

void ChainVerifier::Expect(const v1::AuditCheckpoint& checkpoint) {
  if (from_ > 1 && checkpoint.sequence() < from_) return;
  anchors_.emplace(
      checkpoint.sequence(),
      Anchor{checkpoint.hash(), true, keys_.WhyUntrusted(checkpoint)});
}

void ChainVerifier::Add(const v1::AuditRecord& record) {
  if (!broken()) Check(record);
  if (!broken()) PassAnchors(record);
  if (broken()) return;
  hash_ = record.hash();
  verdict_.set_verified_through(next_++);
}

void ChainVerifier::Finish() {
  if (broken() || anchors_.empty()) return;
  const auto& [sequence, anchor] = *anchors_.begin();
  if (!anchor.why_untrusted.empty())
    return Fault(sequence, AuditFault::BAD_SIGNATURE, anchor.why_untrusted);
  Fault(next_, AuditFault::ANCHOR_MISSING,
        fmt::format("the chain ends before it, but {} has sequence {}",
                    anchor.name(), sequence));
}

void ChainVerifier::Add(const v1::ReadAuditChainResponse& page) {
  for (const v1::AuditCheckpoint& checkpoint : page.checkpoints())
    Expect(checkpoint);
  if (page.head_sequence() >= from_)
    anchors_.emplace(page.head_sequence(), Anchor{page.head_hash()});
  for (const v1::AuditRecord& record : page.entries()) Add(record);
  if (page.next() == 0) Finish();
  verdict_.set_more(page.next() != 0 && !broken());
}

void ChainVerifier::Check(const v1::AuditRecord& record) {
  if (record.sequence() != next_) {
    return Fault(
        next_, AuditFault::GAP,
        fmt::format("sequence {} stands in its place", record.sequence()));
  }
  const bool whole = HashOf(record) == record.hash();
  if (hash_.empty() || record.previous_hash() == hash_) {
    if (!whole)
      Fault(next_, AuditFault::CHANGED_CONTENT,
            "its fields do not make its hash");
    return;
  }
  // If the hash is wrong even with the expected previous hash, the entry was
  // written for another position or chain.
  v1::AuditRecord relinked = record;
  relinked.set_previous_hash(hash_);
  if (whole || HashOf(relinked) == record.hash()) {
    Fault(next_, AuditFault::BROKEN_LINK,
          "its previous_hash is not the hash of the entry before");
  } else {
    Fault(next_, AuditFault::GAP,
          "an entry of another chain or sequence stands there");
  }
}

void ChainVerifier::PassAnchors(const v1::AuditRecord& record) {
  while (!anchors_.empty() && anchors_.begin()->first <= next_) {
    const auto passed = anchors_.extract(anchors_.begin());
    const Anchor& anchor = passed.mapped();
    if (!anchor.why_untrusted.empty())
      return Fault(passed.key(), AuditFault::BAD_SIGNATURE,
                   anchor.why_untrusted);
    if (anchor.hash != record.hash()) {
      return Fault(next_, AuditFault::ANCHOR_CHANGED,
                   fmt::format("its hash is not the one in {}, so it or an "
                               "earlier entry was rewritten",
                               anchor.name()));
    }
    if (anchor.is_checkpoint) verdict_.set_signed_through(next_);
  }
}

void ChainVerifier::Fault(int64_t sequence, AuditFault::Reason reason,
                          std::string detail) {
  AuditFault& fault = *verdict_.mutable_fault();
  fault.set_sequence(sequence);
  fault.set_reason(reason);
  fault.set_detail(std::move(detail));
}

}  // namespace postern::audit
