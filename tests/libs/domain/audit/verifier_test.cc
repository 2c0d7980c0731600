#include "libs/common/domain/audit/verifier.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "libs/common/domain/audit/format.h"
#include "postern/v1/audit_chain.pb.h"
#include "tests/support/status.h"

namespace postern {
namespace {

using v1::AuditFault;
using v1::AuditRecord;
using Chain = std::vector<AuditRecord>;

constexpr int kLength = 12;

const audit::Keys& Keys() {
  static const audit::Keys kKeys =
      Must(audit::Keys::Parse(audit::Keys::Generate(), ""));
  return kKeys;
}

void Rehash(Chain& chain) {
  std::string hash = audit::NoHash();
  for (AuditRecord& record : chain) {
    record.set_previous_hash(hash);
    record.set_hash(hash = audit::HashOf(record));
  }
}

Chain Whole() {
  Chain chain(kLength);
  for (int i = 0; i < kLength; ++i) chain[i].set_sequence(i + 1);
  Rehash(chain);
  return chain;
}

v1::AuditCheckpoint Head() {
  v1::AuditCheckpoint checkpoint;
  checkpoint.set_sequence(kLength);
  checkpoint.set_hash(Whole().back().hash());
  Keys().Sign(checkpoint);
  return checkpoint;
}

// The fault's sequence and reason, or zeros.
std::pair<int64_t, int> FaultIn(
    const Chain& chain, const v1::AuditCheckpoint& checkpoint = Head()) {
  audit::ChainVerifier verifier(Keys(), {});
  verifier.Expect(checkpoint);
  for (const AuditRecord& record : chain) verifier.Add(record);
  verifier.Finish();
  return {verifier.verdict().fault().sequence(),
          verifier.verdict().fault().reason()};
}

std::pair<int64_t, int> At(int64_t sequence, AuditFault::Reason reason) {
  return {sequence, reason};
}

void Alter(google::protobuf::Message& message, int index) {
  const auto* field = message.GetDescriptor()->field(index);
  const auto* access = message.GetReflection();
  if (field->cpp_type() == google::protobuf::FieldDescriptor::CPPTYPE_INT64) {
    access->SetInt64(&message, field, access->GetInt64(message, field) + 1);
  } else {
    access->SetString(&message, field, access->GetString(message, field) + "x");
  }
}

TEST(ChainVerifier, PassesAWholeChain) {
  EXPECT_EQ(FaultIn(Whole()), At(0, AuditFault::REASON_UNSPECIFIED));
}

TEST(ChainVerifier, NamesTheEntryWhicheverFieldChanges) {
  for (int field = 0; field < AuditRecord::descriptor()->field_count();
       ++field) {
    for (int i = 0; i < kLength; ++i) {
      Chain chain = Whole();
      Alter(chain[i], field);
      EXPECT_EQ(FaultIn(chain).first, i + 1) << "field " << field;
    }
  }
}

TEST(ChainVerifier, DoubtsACheckpointWhicheverFieldChanges) {
  for (int field = 0; field < v1::AuditCheckpoint::descriptor()->field_count();
       ++field) {
    v1::AuditCheckpoint checkpoint = Head();
    Alter(checkpoint, field);
    EXPECT_EQ(FaultIn(Whole(), checkpoint).second, AuditFault::BAD_SIGNATURE)
        << "field " << field;
  }
}

RC_GTEST_PROP(ChainVerifier, NamesTheFirstOfARunThatIsDeleted, ()) {
  const int first = *rc::gen::inRange(0, kLength);
  const int end = *rc::gen::inRange(first + 1, kLength + 1);
  Chain chain = Whole();
  chain.erase(chain.begin() + first, chain.begin() + end);
  RC_ASSERT(FaultIn(chain) ==
            At(first + 1,
               end == kLength ? AuditFault::ANCHOR_MISSING : AuditFault::GAP));
}

TEST(ChainVerifier, SeesThroughAChainThatWasHashedAgain) {
  Chain chain = Whole();
  chain[3].set_actor("somebody else");
  Rehash(chain);
  EXPECT_EQ(FaultIn(chain), At(kLength, AuditFault::ANCHOR_CHANGED));
}

TEST(HashOf, DependsOnWhereOneFieldEndsAndTheNextBegins) {
  AuditRecord one;
  one.set_actor("ab");
  AuditRecord other;
  other.set_actor("a");
  other.set_action("b");
  EXPECT_NE(audit::HashOf(one), audit::HashOf(other));
}

}  // namespace
}  // namespace postern
