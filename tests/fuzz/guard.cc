// The input is a line for the setting `internal_cidrs`, and then lines that are
// each read as an address and as a URL. Nothing is looked up or connected to.

#include "libs/common/domain/guard/guard.h"

#include <absl/strings/ascii.h>
#include <arpa/inet.h>

#include <algorithm>
#include <clocale>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/platform/status.h"
#include "tests/fuzz/fuzz.h"

namespace postern::fuzz {
namespace {

using guard::Address;
using guard::AddressGuard;
using guard::Network;
using guard::Url;

// Knows the best-known private blocks by their text, apart from the guard's
// table and masks.
bool LooksPrivate(const Address& address) {
  const std::string text = address.ToString();
  if (address.is_v6())
    return text.find(':') != 4 || (text[0] != '2' && text[0] != '3');
  for (int second = 16; second < 32; ++second) {
    if (text.starts_with(fmt::format("172.{}.", second))) return true;
  }
  return text.starts_with("0.") || text.starts_with("10.") ||
         text.starts_with("127.") || text.starts_with("169.254.") ||
         text.starts_with("192.168.");
}

void CheckAddress(const Address& address) {
  const std::string text = address.ToString();
  REQUIRE(Address::Parse(text) == address);
  if (LooksPrivate(address)) REQUIRE(KindOf(address) != guard::kPublic);

  const auto alone = Network::Parse(text);
  REQUIRE(alone.ok() && alone->Contains(address));
  REQUIRE(Network::Parse("::/0")->Contains(address) == address.is_v6());

  const auto url = Url::Parse(address.is_v6() ? "https://[" + text + "]"
                                              : "https://" + text);
  REQUIRE(url.ok() && url->addresses == std::vector{address});
}

void CheckUrl(const Url& url) {
  REQUIRE(url.text.size() <= guard::kMaxUrlBytes &&
          std::ranges::all_of(url.text, absl::ascii_isgraph));
  REQUIRE(url.port >= 1 && url.port <= 65'535);
  const auto again = Url::Parse(url.text);
  REQUIRE(again.ok());
  REQUIRE(again->text == url.text);
  REQUIRE(again->host == url.host && again->port == url.port &&
          again->https == url.https && again->addresses == url.addresses &&
          again->has_credentials == url.has_credentials);

  // A host that the C library takes for an address must not pass as a name.
  if (in_addr number{}; inet_aton(url.host.c_str(), &number) != 0)
    REQUIRE(url.addresses == std::vector{*Address::Parse(inet_ntoa(number))});
}

void CheckVerdicts(const AddressGuard& guard, std::string_view text) {
  const auto target = guard.Admit(text, /*internal=*/false);
  if (!target.ok()) {
    REQUIRE(Message(target.status()).starts_with("url: "));
    return;
  }
  // Whatever `internal_cidrs` holds, it opens nothing to an ordinary endpoint.
  REQUIRE(target->url.https && !target->url.has_credentials);
  REQUIRE(std::ranges::none_of(target->url.addresses, LooksPrivate));
  REQUIRE(guard.Admit(text, /*internal=*/true).ok());
}

void Run(std::string_view input) {
  // libcurl converts international names only in a UTF-8 locale.
  static const bool kHasLocale = std::setlocale(LC_CTYPE, "C.UTF-8") != nullptr;
  REQUIRE(kHasLocale);

  const auto guard = AddressGuard::Create(
      {.internal_cidrs = std::string(TakeUntil('\n', input))});
  while (!input.empty()) {
    const std::string_view line = TakeUntil('\n', input);
    if (const auto address = Address::Parse(line)) CheckAddress(*address);
    if (const auto url = Url::Parse(line); url.ok()) CheckUrl(*url);
    if (guard.ok()) CheckVerdicts(*guard, line);
  }
}

}  // namespace
}  // namespace postern::fuzz

FUZZ_TARGET(postern::fuzz::Run)
