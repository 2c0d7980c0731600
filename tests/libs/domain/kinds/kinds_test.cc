#include "libs/common/domain/kinds/kinds.h"

#include <gtest/gtest.h>

#include "libs/common/domain/access/access.h"
#include "libs/common/domain/kinds/kind.h"
#include "libs/common/domain/wire/secrets.h"
#include "postern/v1/endpoint.pb.h"
#include "tests/support/status.h"

namespace postern {
namespace {

TEST(Kinds, EachInTheApiIsInTheTableAndCanBeDeliveredTo) {
  for (int number = 1; number <= v1::Endpoint::Kind_MAX; ++number) {
    const kinds::Kind& kind = kinds::Of(number);
    EXPECT_EQ(kind.number, number);
    EXPECT_NE(kind.configure, nullptr);
    EXPECT_EQ(kind.make_renderer == nullptr, kind.pulled) << kind.noun;
    EXPECT_EQ(kind.interpret == nullptr, kind.pulled) << kind.noun;
  }
}

// The index lanes_runnable leaves out pulled endpoints by this one number. A
// second pulled kind needs a new index, and a change to is_runnable.inc.sql.
TEST(Kinds, OnlyPullIsPulled) {
  for (int number = 1; number <= v1::Endpoint::Kind_MAX; ++number)
    EXPECT_EQ(kinds::Of(number).pulled, number == v1::Endpoint::PULL);
}

TEST(Kinds, SecretsOpenOnlyInAReleaseThatHasTheirFeatures) {
  const crypto::Keyring keyring = crypto::Keyring::Of(std::string(32, 'k'));
  const auto open = [&](const char* feature) {
    internal::v1::EndpointSecrets secrets;
    secrets.add_features(feature);
    return kinds::OpenSecrets(keyring, 1,
                              wire::SealSecrets(keyring, 1, secrets));
  };
  EXPECT_TRUE(open("audit_filters").ok());
  EXPECT_TRUE(absl::IsFailedPrecondition(open("telepathy").status()));
}

TEST(Kinds, OneFromALaterReleaseIsTheHostsAndIsSentNothing) {
  const int later = v1::Endpoint::Kind_MAX + 1;
  EXPECT_EQ(kinds::Of(later).make_renderer, nullptr);
  EXPECT_FALSE(kinds::Of(later).pulled);
  EXPECT_TRUE(access::BelongsToHost({.kind = later}));

  v1::Endpoint given;
  given.set_kind(static_cast<v1::Endpoint::Kind>(later));
  v1::Endpoint made;
  EXPECT_THAT(kinds::Choose(given, made),
              IsRefused("kind: is not HTTP, PULL, AUDIT_STREAM, SQS"));
}

TEST(Kinds, AnotherKindsFieldIsRefusedByName) {
  v1::Endpoint given;
  given.set_audit_format(v1::Endpoint::SPLUNK_HEC);
  v1::Endpoint made;
  EXPECT_THAT(kinds::Choose(given, made),
              IsRefused("audit_format: only an audit stream has one"));

  given.set_kind(v1::Endpoint::AUDIT_STREAM);
  EXPECT_EQ(kinds::Choose(given, made), absl::OkStatus());
  EXPECT_EQ(made.audit_format(), v1::Endpoint::SPLUNK_HEC);
}

}  // namespace
}  // namespace postern
