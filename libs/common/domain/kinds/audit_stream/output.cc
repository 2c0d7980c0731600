#include "libs/common/domain/kinds/audit_stream/output.h"

#include <absl/strings/str_replace.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <set>
#include <string>
#include <utility>

#include "libs/common/domain/events/types.h"
#include "libs/common/domain/kinds/audit_stream/notices.h"
#include "libs/common/platform/crypto/hash.h"
#include "libs/common/platform/crypto/signers.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::kinds::audit_stream {
namespace {

using Strings = google::protobuf::RepeatedPtrField<std::string>;
using v1::AuditEntry;

constexpr int kMostListed = 100;
constexpr size_t kFieldBytes = 255;
constexpr size_t kShortestKey = 16;
constexpr size_t kLongestKey = 1'024;
constexpr std::string_view kContext = "context";

struct TextField {
  std::string_view name;
  std::string* (AuditEntry::*value)();
};

// The other fields place an entry in its chain, and always go out.
constexpr auto kTextFields = std::to_array<TextField>({
    {"actor", &AuditEntry::mutable_actor},
    {"actor_label", &AuditEntry::mutable_actor_label},
    {"target", &AuditEntry::mutable_target},
    {"target_label", &AuditEntry::mutable_target_label},
    {"ip", &AuditEntry::mutable_ip},
    {"recorded_by", &AuditEntry::mutable_recorded_by},
    {"idempotency_key", &AuditEntry::mutable_idempotency_key},
});

const TextField* FindTextField(std::string_view name) {
  const auto* field = std::ranges::find(kTextFields, name, &TextField::name);
  return field == kTextFields.end() ? nullptr : field;
}

absl::Status CheckField(std::string_view field) {
  RETURN_IF_ERROR(CheckText("a field", field, kFieldBytes));
  if (FindTextField(field) != nullptr || field == kContext)
    return absl::OkStatus();
  if (field.starts_with("context/"))
    return json::CheckPointer(field.substr(kContext.size()));
  return Invalid(
      "\"{}\" is not {}, context, or a part of it such as context/card/number",
      Printable(field),
      fmt::join(std::views::transform(kTextFields, &TextField::name), ", "));
}

absl::Status TidyList(std::string_view name, Strings& items, auto check) {
  const std::string path = fmt::format("audit_output.{}", name);
  if (items.size() > kMostListed)
    return Invalid("{}: has more than {}", path, kMostListed);
  for (std::string& item : items) {
    item = std::string(Trim(item));
    RETURN_IF_ERROR(Annotate(path, check(item)));
  }
  return absl::OkStatus();
}

absl::Status StoreHashKey(v1::AuditOutput& output,
                          internal::v1::EndpointSecrets& secrets) {
  if (const std::string_view key = Trim(output.hash_key()); !key.empty()) {
    if (key.size() < kShortestKey || key.size() > kLongestKey)
      return Invalid("audit_output.hash_key: must be {} to {} bytes",
                     kShortestKey, kLongestKey);
    secrets.set_audit_hash_key(std::string(key));
  }
  output.clear_hash_key();
  if (!output.hash_fields().empty() && secrets.audit_hash_key().empty())
    secrets.set_audit_hash_key(ToHex(crypto::RandomBytes(32)));
  return absl::OkStatus();
}

// Unlike an endpoint's `*`, this one takes in Postern's own actions.
bool AnyMatches(const Strings& patterns, std::string_view action) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    return pattern == "*" || events::TypeMatches(pattern, action);
  });
}

bool Passes(const v1::AuditOutput& output, const AuditEntry& entry) {
  return (output.allow_actions().empty() ||
          AnyMatches(output.allow_actions(), entry.action())) &&
         !AnyMatches(output.deny_actions(), entry.action());
}

// One list of fields, as they are found in an entry.
struct Fields {
  std::vector<const TextField*> texts;
  std::vector<std::string> pointers;  // Into the context.

  explicit Fields(const Strings& names) {
    for (const std::string& name : names) {
      if (const TextField* field = FindTextField(name)) {
        texts.push_back(field);
      } else {
        pointers.push_back(name.substr(kContext.size()));
      }
    }
  }

  // `change` gets a string's text, and any other value's JSON.
  void Replace(AuditEntry& entry, auto change) const {
    for (const TextField* field : texts) {
      std::string& text = *(entry.*field->value)();
      if (!text.empty()) text = change(text);
    }
    if (entry.context().empty()) return;
    entry.set_context(
        json::Replace(entry.context(), pointers, [&](std::string_view value) {
          return json::Quote(value.starts_with('"')
                                 ? change(json::Unquote(value))
                                 : change(value));
        }));
  }

  void Remove(AuditEntry& entry) const {
    for (const TextField* field : texts) (entry.*field->value)()->clear();
    if (!entry.context().empty())
      entry.set_context(json::Remove(entry.context(), pointers));
  }
};

bool Follows(const AuditEntry& entry, const AuditEntry& before) {
  return entry.sequence() == before.sequence() + 1 &&
         entry.previous_hash() == before.hash();
}

}  // namespace

absl::Status ConfigureOutput(v1::AuditOutput& output,
                             internal::v1::EndpointSecrets& secrets) {
  RETURN_IF_ERROR(TidyList("allow_actions", *output.mutable_allow_actions(),
                           events::CheckTypePattern));
  RETURN_IF_ERROR(TidyList("deny_actions", *output.mutable_deny_actions(),
                           events::CheckTypePattern));
  std::set<std::string> named;
  const auto check_field = [&](const std::string& field) {
    if (named.insert(field).second) return CheckField(field);
    return Invalid("\"{}\" is named twice", Printable(field));
  };
  RETURN_IF_ERROR(
      TidyList("drop_fields", *output.mutable_drop_fields(), check_field));
  RETURN_IF_ERROR(
      TidyList("mask_fields", *output.mutable_mask_fields(), check_field));
  RETURN_IF_ERROR(
      TidyList("hash_fields", *output.mutable_hash_fields(), check_field));
  return StoreHashKey(output, secrets);
}

bool Filters(const v1::AuditOutput& output) {
  return !output.allow_actions().empty() || !output.deny_actions().empty() ||
         !output.drop_fields().empty() || !output.mask_fields().empty() ||
         !output.hash_fields().empty();
}

std::vector<AuditEntry> ApplyOutput(const v1::AuditOutput& output,
                                    std::string_view hash_key,
                                    std::vector<AuditEntry> entries) {
  const Fields hashed(output.hash_fields());
  const Fields masked(output.mask_fields());
  const Fields dropped(output.drop_fields());
  const auto hash = [&](std::string_view text) {
    const auto digest = crypto::HmacSha256(hash_key).Sign({text});
    return ToHex({digest.data(), digest.size()});
  };
  const auto mask = [](std::string_view /*text*/) {
    return std::string(json::kRedacted);
  };

  std::vector<AuditEntry> sent;
  for (auto entry = entries.begin(); entry != entries.end(); ++entry) {
    if (!Passes(output, *entry)) {
      // A run ends where the chain is broken, so that the receiver sees that.
      const auto first = entry;
      while (entry + 1 != entries.end() && !Passes(output, entry[1]) &&
             Follows(entry[1], *entry))
        ++entry;
      sent.push_back(FilteredNotice(*first, *entry));
      continue;
    }
    // Dropping comes last, because it renumbers an array.
    hashed.Replace(*entry, hash);
    masked.Replace(*entry, mask);
    dropped.Remove(*entry);
    // A body stays on one line, so that no context can pose as a notice in a
    // file of bodies. In JSON a line break is only white space.
    absl::StrReplaceAll({{"\n", " "}, {"\r", " "}}, entry->mutable_context());
    sent.push_back(std::move(*entry));
  }
  return sent;
}

}  // namespace postern::kinds::audit_stream
