#include "libs/common/domain/kinds/kinds.h"

#include <absl/strings/str_join.h>
#include <google/protobuf/field_mask.pb.h>
#include <google/protobuf/util/field_mask_util.h>
#include <google/protobuf/util/message_differencer.h>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "libs/common/domain/kinds/audit_stream/audit_stream.h"
#include "libs/common/domain/kinds/http/http.h"
#include "libs/common/domain/kinds/pull/pull.h"
#include "libs/common/platform/status.h"

namespace postern::kinds {
namespace {

constexpr std::array kKinds{
    &http::kKind,
    &pull::kKind,
    &audit_stream::kKind,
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

absl::Status Choose(const v1::Endpoint& given, v1::Endpoint& endpoint) {
  const Kind& chosen = given.kind() == v1::Endpoint::KIND_UNSPECIFIED
                           ? Default()
                           : Of(given.kind());
  if (&chosen == &kUnknown) return NoSuchKind();
  endpoint.set_kind(chosen.number);
  for (const Kind* kind : kKinds) {
    for (const std::string_view field : kind->exclusive_fields) {
      const v1::Endpoint value = Only(field, given);
      if (kind != &chosen && value.ByteSizeLong() > 0)
        return Invalid("{}: only {} has one", field, kind->noun);
      endpoint.MergeFrom(value);
    }
  }
  return absl::OkStatus();
}

bool SameChoice(const v1::Endpoint& a, const v1::Endpoint& b) {
  return a.kind() == b.kind() &&
         std::ranges::all_of(
             Of(a.kind()).exclusive_fields, [&](std::string_view field) {
               return google::protobuf::util::MessageDifferencer::Equals(
                   Only(field, a), Only(field, b));
             });
}

policy::Policy PolicyOf(int kind, policy::Policy defaults,
                        const v1::DeliveryPolicy& overrides) {
  if (const auto adjust = Of(kind).adjust_defaults) adjust(defaults);
  return policy::Override(std::move(defaults), overrides);
}

}  // namespace postern::kinds
