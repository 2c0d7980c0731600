#include "libs/common/domain/tenants/registration.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <cstdint>
#include <ranges>

#include "libs/common/platform/crypto/hash.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::tenants {
namespace {

constexpr size_t kTextBytes = 255;
constexpr size_t kMetadataBytes = 4 << 10;
constexpr int kHighestRate = 1'000'000;

absl::Status CheckAddress(const std::string& address) {
  RETURN_IF_ERROR(CheckText("contact_email", address, kTextBytes));
  const size_t at = address.find('@');
  const auto is_stray = [](char c) {
    return absl::ascii_iscntrl(c) || c == ' ' || c == ',' || c == '<';
  };
  if (address.empty() ||
      (at != 0 && at < address.size() - 1 && at == address.rfind('@') &&
       std::ranges::none_of(address, is_stray)))
    return absl::OkStatus();
  return Invalid("contact_email: must be one address, such as ops@example.com");
}

absl::Status CheckAliases(const v1::Tenant& tenant) {
  RETURN_IF_ERROR(
      CheckText("application_id", tenant.application_id(), kTextBytes));
  if (!tenant.application_id().starts_with(kApplicationPrefix))
    return Invalid("application_id: must begin {}", kApplicationPrefix);
  if (tenant.uid().starts_with(kApplicationPrefix))
    return Invalid("uid: must not begin {}", kApplicationPrefix);
  return CheckText("uid", tenant.uid(), kTextBytes);
}

}  // namespace

std::string NewApplicationId(absl::Time now) {
  constexpr std::string_view kDigits =
      "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
  constexpr absl::Time kEpoch = absl::FromUnixSeconds(1'400'000'000);
  // Of its 20 bytes, four are seconds and two are a fraction of one.
  const int64_t ticks = (now - kEpoch) * 65'536 / absl::Seconds(1);
  const std::string bytes =
      FromHex(fmt::format("{:012x}", ticks)) + crypto::RandomBytes(14);

  std::string id(27, 0);
  for (const unsigned char byte : bytes) {
    int carry = byte;
    for (char& digit : std::views::reverse(id)) {
      carry += digit * 256;
      digit = static_cast<char>(carry % 62);
      carry /= 62;
    }
  }
  for (char& digit : id) digit = kDigits[digit];
  return std::string(kApplicationPrefix) + id;
}

void NameAfterId(v1::Tenant& tenant, absl::Time now) {
  if (tenant.id().starts_with(kApplicationPrefix))
    return tenant.set_application_id(tenant.id());
  tenant.set_application_id(NewApplicationId(now));
  tenant.set_uid(tenant.id());
}

absl::Status CheckRegistration(const v1::Tenant& tenant) {
  RETURN_IF_ERROR(CheckText("name", tenant.name(), kTextBytes));
  RETURN_IF_ERROR(CheckAliases(tenant));
  RETURN_IF_ERROR(CheckAddress(tenant.contact_email()));
  if (tenant.rate_limit() < 0 || tenant.rate_limit() > kHighestRate)
    return Invalid("rate_limit: must be from 0 to {}", kHighestRate);
  size_t bytes = 0;
  for (const auto& [name, value] : tenant.metadata()) {
    if (name.empty()) return Invalid("metadata: a name is empty");
    bytes += name.size() + value.size();
  }
  if (bytes <= kMetadataBytes) return absl::OkStatus();
  return Invalid("metadata: comes to more than {} bytes", kMetadataBytes);
}

}  // namespace postern::tenants
