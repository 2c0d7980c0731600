#include "libs/common/domain/kinds/kinds.h"

#include <absl/strings/str_join.h>
#include <google/protobuf/field_mask.pb.h>
#include <google/protobuf/util/field_mask_util.h>
#include <google/protobuf/util/message_differencer.h>

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "libs/common/domain/kinds/audit_stream/audit_stream.h"
#include "libs/common/domain/kinds/aws/aws.h"
#include "libs/common/domain/kinds/credentials.h"
#include "libs/common/domain/kinds/email/email.h"
#include "libs/common/domain/kinds/http/http.h"
#include "libs/common/domain/kinds/kafka/kafka.h"
#include "libs/common/domain/kinds/pull/pull.h"
#include "libs/common/domain/kinds/rabbitmq/rabbitmq.h"
#include "libs/common/domain/wire/secrets.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::kinds {
namespace {

constexpr std::array kKinds{
    &http::kKind,  &pull::kKind,  &audit_stream::kKind,
    &aws::kSqs,    &aws::kSns,    &aws::kEventBridge,
    &aws::kS3,     &kafka::kKind, &rabbitmq::kKind,
    &email::kKind,
};

absl::Status RefuseUnknown(const Draft& /*draft*/) {
  return absl::FailedPreconditionError("kind: only a later release knows it");
}

constexpr Kind kUnknown{.noun = "an endpoint of a later release",
                        .configure = RefuseUnknown};

// An endpoint that has one of the fields of `from`, and nothing else.
v1::Endpoint Only(std::string_view field, const v1::Endpoint& from) {
  google::protobuf::FieldMask mask;
  mask.add_paths(std::string(field));
  v1::Endpoint only;
  google::protobuf::util::FieldMaskUtil::MergeMessageTo(from, mask, {}, &only);
  return only;
}

absl::Status RefuseOthers(std::span<const std::string_view> Kind::* fields,
                          const Kind& chosen, const v1::Endpoint& given) {
  for (const Kind* kind : kKinds) {
    for (const std::string_view field : kind->*fields) {
      const auto has_it = [&](const Kind* other) {
        return std::ranges::count(other->*fields, field) > 0;
      };
      if (has_it(&chosen) || Only(field, given).ByteSizeLong() == 0) continue;
      return std::ranges::count_if(kKinds, has_it) == 1
                 ? Invalid("{}: only {} has one", field, kind->noun)
                 : Invalid("{}: {} has none", field, chosen.noun);
    }
  }
  return absl::OkStatus();
}

// A destination's message with nothing in it is the same as none.
void DropEmptyMessages(v1::Endpoint& endpoint) {
  const auto& access = *v1::Endpoint::GetReflection();
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  access.ListFields(endpoint, &fields);
  for (const auto* field : fields) {
    if (field->message_type() != nullptr && !field->is_repeated() &&
        field->message_type()->file() == v1::Tls::descriptor()->file() &&
        access.GetMessage(endpoint, field).ByteSizeLong() == 0)
      access.ClearField(&endpoint, field);
  }
}

absl::Status NoSuchKind() {
  std::vector<std::string> names;
  names.reserve(kKinds.size());
  for (const Kind* kind : kKinds)
    names.push_back(v1::Endpoint::Kind_Name(kind->number));
  return Invalid("kind: is not {} or {}",
                 absl::StrJoin(names.begin(), names.end() - 1, ", "),
                 names.back());
}

}  // namespace

const Kind& Of(int number) {
  const auto* found = std::ranges::find(kKinds, number, &Kind::number);
  return found == kKinds.end() ? kUnknown : **found;
}

const Kind& Default() { return http::kKind; }

std::vector<int64_t> ForCustomers() {
  std::vector<int64_t> numbers;
  for (const Kind* kind : kKinds) {
    if (kind->audience == Audience::kCustomers) numbers.push_back(kind->number);
  }
  return numbers;
}

absl::Status Choose(const v1::Endpoint& given, v1::Endpoint& endpoint) {
  const Kind& chosen = given.kind() == v1::Endpoint::KIND_UNSPECIFIED
                           ? Default()
                           : Of(given.kind());
  if (&chosen == &kUnknown) return NoSuchKind();
  endpoint.set_kind(chosen.number);
  for (const std::string_view field : chosen.exclusive_fields)
    endpoint.MergeFrom(Only(field, given));
  return RefuseOthers(&Kind::exclusive_fields, chosen, given);
}

bool SameChoice(const v1::Endpoint& a, const v1::Endpoint& b) {
  return a.kind() == b.kind() &&
         std::ranges::all_of(
             Of(a.kind()).exclusive_fields, [&](std::string_view field) {
               return google::protobuf::util::MessageDifferencer::Equals(
                   Only(field, a), Only(field, b));
             });
}

absl::Status Configure(const Draft& draft) {
  const Kind& kind = Of(draft.endpoint.kind());
  DropEmptyMessages(draft.endpoint);
  if (&kind != &kUnknown)
    RETURN_IF_ERROR(RefuseOthers(&Kind::option_fields, kind, draft.endpoint));
  RETURN_IF_ERROR(kind.configure(draft));
  const std::vector<std::string> features = FeaturesOf(draft.endpoint);
  draft.secrets.mutable_features()->Assign(features.begin(), features.end());
  return absl::OkStatus();
}

void Reveal(const internal::v1::EndpointSecrets& secrets,
            v1::Endpoint& endpoint) {
  RevealCredentials(secrets, endpoint);
  if (const auto reveal = Of(endpoint.kind()).reveal) reveal(secrets, endpoint);
}

std::string EncodeOptions(const v1::Endpoint& endpoint) {
  std::string encoded;
  for (const std::string_view field : Of(endpoint.kind()).option_fields)
    Only(field, endpoint).AppendToString(&encoded);
  return encoded;
}

std::vector<std::string> FeaturesOf(const v1::Endpoint& endpoint) {
  std::vector<std::string> names;
  for (const Feature& feature : Of(endpoint.kind()).features) {
    if (feature.used_by(endpoint)) names.emplace_back(feature.name);
  }
  return names;
}

const Feature* FindFeature(std::string_view name) {
  for (const Kind* kind : kKinds) {
    const auto found = std::ranges::find(kind->features, name, &Feature::name);
    if (found != kind->features.end()) return &*found;
  }
  return nullptr;
}

bool NeedsExtendedSender(const internal::v1::EndpointSecrets& secrets) {
  return secrets.has_transformation_toggled_at() ||
         std::ranges::any_of(secrets.features(), [](const std::string& name) {
           return FindFeature(name)->needs_extended_sender;
         });
}

absl::StatusOr<internal::v1::EndpointSecrets> OpenSecrets(
    const crypto::Keyring& keyring, EndpointId endpoint,
    std::string_view sealed) {
  ASSIGN_OR_RETURN(internal::v1::EndpointSecrets secrets,
                   wire::OpenSecrets(keyring, endpoint, sealed));
  for (const std::string& name : secrets.features()) {
    if (FindFeature(name) == nullptr)
      return absl::FailedPreconditionError(
          fmt::format("{}: uses {}, which only a later release has",
                      FormatEndpointId(endpoint), Printable(name)));
  }
  return secrets;
}

policy::Policy PolicyOf(int kind, policy::Policy defaults,
                        const v1::DeliveryPolicy& overrides) {
  if (const auto adjust = Of(kind).adjust_defaults) adjust(defaults);
  return policy::Override(std::move(defaults), overrides);
}

}  // namespace postern::kinds
