#include "libs/common/domain/kinds/email/mail.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/time/time.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "libs/common/domain/events/notice.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/text.h"

namespace postern::kinds::email {
namespace {

// A line of a mail has 998 characters at most, and an escape takes up to four.
constexpr size_t kMostQuoted = 230;

struct Wording {
  std::string_view type;
  std::string_view subject;
  std::string_view news;
  bool with_error = true;
};

constexpr auto kWordings = std::to_array<Wording>({
    {events::kFailingNotice, "Your webhook endpoint is failing",
     "Deliveries to this endpoint have been failing for some time. They are\n"
     "being retried, and will arrive if it recovers soon enough."},
    {events::kGivingUpNotice, "Webhooks to your endpoint are being given up on",
     "This endpoint is still failing, and some deliveries will not be retried\n"
     "again. Once it works, you can have them replayed."},
    {events::kRecoveredNotice, "Your webhook endpoint has recovered",
     "This endpoint is accepting deliveries again. Any that were given up on\n"
     "while it was failing can be replayed.",
     false},
});

std::string Compose(std::string_view from, std::string_view to,
                    std::string_view subject, std::string_view body,
                    const DeliveryId& id) {
  return absl::StrReplaceAll(
      fmt::format("From: <{}>\nTo: <{}>\nSubject: {}\nDate: {}\n"
                  "Message-ID: <{}{}>\nAuto-Submitted: auto-generated\n"
                  "MIME-Version: 1.0\n"
                  "Content-Type: text/plain; charset=us-ascii\n\n{}\n",
                  from, to, subject,
                  absl::FormatTime(absl::RFC1123_full, id.event.time(),
                                   absl::UTCTimeZone()),
                  id.ToString(), from.substr(from.find('@')), body),
      {{"\n", "\r\n"}});
}

}  // namespace

bool IsAddress(std::string_view text) {
  const auto allowed = [](char c) {
    return absl::ascii_isgraph(c) &&
           std::string_view("<>()[],;:\\\"").find(c) == std::string_view::npos;
  };
  return std::ranges::all_of(text, allowed) &&
         std::ranges::count(text, '@') == 1 && !text.starts_with('@') &&
         !text.ends_with('@');
}

absl::StatusOr<Mail> WriteMail(std::string_view from,
                               const wire::Webhook& webhook) {
  const auto* wording =
      std::ranges::find(kWordings, webhook.type, &Wording::type);
  if (wording == kWordings.end())
    return Mail{
        std::string(from),
        Compose(from, from, "Test of webhook notices",
                "Notices about failing endpoints can be mailed.", webhook.id)};

  const std::array<std::string, 4> pointers{"/to", "/endpoint_id", "/origin",
                                            "/error"};
  const std::vector<std::string_view> values =
      json::Find(webhook.payload, pointers);
  const auto text = [&](size_t i) {
    return values[i].starts_with('"') ? json::Unquote(values[i]) : "";
  };
  const std::string to = text(0);
  if (!IsAddress(to))
    return absl::OutOfRangeError(
        "the tenant's contact_email is not a plain address in ASCII");
  std::string body =
      fmt::format("{}\n\nEndpoint: {}\nAddress: {}", wording->news,
                  Printable(text(1)), Printable(text(2), kMostQuoted));
  if (wording->with_error)
    body += "\nLast error: " + Printable(text(3), kMostQuoted);
  return Mail{to, Compose(from, to, wording->subject, body, webhook.id)};
}

}  // namespace postern::kinds::email
