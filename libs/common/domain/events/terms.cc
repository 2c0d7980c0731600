#include "libs/common/domain/events/terms.h"

#include <absl/strings/ascii.h>

#include <set>

#include "libs/common/domain/tenant.h"
#include "libs/common/platform/crypto/hash.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::events {
namespace {

constexpr int kMostItems = 16;

// Empty unless it is a string or a number.
std::string TextOf(std::string_view value) {
  if (value.starts_with('"')) return std::string(Trim(json::Unquote(value)));
  const bool is_number = value.starts_with('-') ||
                         (!value.empty() && absl::ascii_isdigit(value[0]));
  return is_number ? std::string(value) : "";
}

}  // namespace

int64_t TermOf(std::string_view scope, std::string_view value) {
  const std::string hash =
      crypto::Sha256(fmt::format("{} {}{}", scope.size(), scope, value));
  uint64_t term = 0;
  for (const unsigned char byte : hash.substr(0, sizeof term))
    term = term << 8 | byte;
  return static_cast<int64_t>(term);
}

std::vector<int64_t> TermsOf(std::string_view tenant_key,
                             std::string_view payload,
                             std::span<const std::string> pointers,
                             std::span<const std::string> redact) {
  std::string shown;
  if (!redact.empty()) payload = shown = json::Redact(payload, redact);
  std::set<std::string> texts;
  for (const std::string_view value : json::Find(payload, pointers)) {
    texts.insert(TextOf(value));
    if (!value.starts_with('[')) continue;
    int left = kMostItems;
    json::ForEach(value, [&](const std::string&, std::string_view item) {
      texts.insert(TextOf(item));
      return --left > 0 ? absl::OkStatus() : absl::CancelledError();
    }).IgnoreError();
  }
  std::vector<int64_t> terms;
  for (const std::string& text : texts) {
    if (text.empty() || text.size() > kTermValueBytes ||
        text == json::kRedacted)
      continue;
    terms.push_back(TermOf(EnvironmentOf(tenant_key), text));
    if (!TenantOf(tenant_key).empty())
      terms.push_back(TermOf(tenant_key, text));
  }
  return terms;
}

}  // namespace postern::events
