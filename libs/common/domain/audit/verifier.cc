#include "libs/common/domain/audit/verifier.h"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace postern::audit {

using v1::AuditFault;

ChainVerifier::ChainVerifier(const Keys& keys, Range range)
    : keys_(keys),
      range_{std::max<int64_t>(range.from, 1), range.to, range.with_archives},
      next_(range_.from),
      hash_(next_ == 1 ? NoHash() : "") {}

void ChainVerifier::Expect(const v1::AuditCheckpoint& checkpoint) {
  if (range_.from > 1 && checkpoint.sequence() < range_.from) return;
  claims_.emplace(checkpoint.sequence(),
                  Claim{"a checkpoint", checkpoint.hash(), true,
                        keys_.WhyUntrusted(checkpoint)});
}

void ChainVerifier::Begin(const v1::AuditAnchor* anchor) {
  if (broken()) return;
  const int64_t start = anchor == nullptr ? 0 : anchor->sequence();
  if (anchor != nullptr) {
    std::string why = keys_.WhyUntrusted(*anchor);
    if (!why.empty())
      return Fault(start, AuditFault::BAD_SIGNATURE, std::move(why));
  }
  const int64_t reached = verdict_.verified_through();
  const int64_t wanted = std::max(reached + 1, range_.from);
  if ((reached > 0 || range_.with_archives) &&
      wanted <= std::min(start, range_.to)) {
    return Fault(
        wanted, AuditFault::GAP,
        fmt::format("no archive has it, and the next part begins at {}",
                    start + 1));
  }
  if (reached > 0) {
    claims_.emplace(reached, Claim{"an archive", hash_});
  } else if (start >= range_.from) {
    verdict_.set_archived_through(start);
  }

  next_ = std::max(range_.from, start + 1);
  hash_ = anchor == nullptr ? NoHash() : anchor->hash();
  if (next_ > start + 1) hash_.clear();
  if (start < range_.from || start > range_.to) return;
  claims_.emplace(start, Claim{"its anchor", hash_, true});
  Pass(start, hash_);
}

void ChainVerifier::Add(const v1::AuditRecord& record) {
  if (done()) return;
  if (range_.from > 1 && record.sequence() < range_.from) {
    if (record.sequence() == next_ - 1) hash_ = record.hash();
    return;
  }
  Check(record);
  if (!broken()) Pass(next_, record.hash());
}

void ChainVerifier::Finish() {
  if (done() || claims_.empty()) return;
  const auto& [sequence, claim] = *claims_.begin();
  if (!claim.why_untrusted.empty())
    return Fault(sequence, AuditFault::BAD_SIGNATURE, claim.why_untrusted);
  Fault(next_, AuditFault::ANCHOR_MISSING,
        fmt::format("the chain ends before it, but {} has sequence {}",
                    claim.source, sequence));
}

void ChainVerifier::Add(const v1::ReadAuditChainResponse& page) {
  for (const v1::AuditCheckpoint& checkpoint : page.checkpoints())
    Expect(checkpoint);
  if (page.head_sequence() >= range_.from)
    claims_.emplace(page.head_sequence(),
                    Claim{"the recorded head", page.head_hash()});
  if (!std::exchange(paging_, true))
    Begin(page.has_anchor() ? &page.anchor() : nullptr);
  for (const v1::AuditRecord& record : page.entries()) Add(record);
  if (page.next() == 0) Finish();
  verdict_.set_more(page.next() != 0 && !done());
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

void ChainVerifier::Pass(int64_t sequence, const std::string& hash) {
  while (!claims_.empty() && claims_.begin()->first <= sequence) {
    const auto passed = claims_.extract(claims_.begin());
    const Claim& claim = passed.mapped();
    if (!claim.why_untrusted.empty())
      return Fault(passed.key(), AuditFault::BAD_SIGNATURE,
                   claim.why_untrusted);
    if (passed.key() < sequence) {
      ++unchecked_;
      continue;
    }
    if (claim.hash != hash) {
      return Fault(sequence, AuditFault::ANCHOR_CHANGED,
                   fmt::format("its hash is not the one in {}, so it or an "
                               "earlier entry was rewritten",
                               claim.source));
    }
    if (claim.is_signed && sequence > verdict_.signed_through())
      verdict_.set_signed_through(sequence);
  }
  hash_ = hash;
  next_ = sequence + 1;
  verdict_.set_verified_through(sequence);
}

void ChainVerifier::Fault(int64_t sequence, AuditFault::Reason reason,
                          std::string detail) {
  AuditFault& fault = *verdict_.mutable_fault();
  fault.set_sequence(sequence);
  fault.set_reason(reason);
  fault.set_detail(std::move(detail));
}

}  // namespace postern::audit
