#include "libs/common/domain/kinds/email/email.h"

#include <array>
#include <string>
#include <utility>

#include "libs/common/domain/events/notice.h"
#include "libs/common/domain/kinds/credentials.h"
#include "libs/common/domain/kinds/email/mail.h"
#include "libs/common/domain/kinds/messages.h"
#include "libs/common/domain/kinds/outcome.h"
#include "libs/common/platform/status.h"

namespace postern::kinds::email {
namespace {

constexpr size_t kAddressBytes = 254;

constexpr auto kOptionFields =
    std::to_array<std::string_view>({"login", "mail_from", "tls"});

constexpr std::array kFeatures{Feature{.name = "email",
                                       .noun = "an email endpoint",
                                       .needs_extended_sender = true}};

absl::Status CheckNoPath(std::string_view path) {
  return path.empty() ? absl::OkStatus() : Invalid("takes no path");
}

absl::Status Configure(const Draft& draft) {
  v1::Endpoint& endpoint = draft.endpoint;
  RETURN_IF_ERROR(ConfigureBroker(draft, guard::Protocol::kSmtp, CheckNoPath));
  RETURN_IF_ERROR(CheckPlainLogin(kKind, endpoint));
  RETURN_IF_ERROR(TidyLine("mail_from", *endpoint.mutable_mail_from(),
                           kAddressBytes, true));
  if (!IsAddress(endpoint.mail_from()))
    return Invalid("mail_from: must be an address alone, as in a@example.com");

  if (endpoint.types().empty())
    endpoint.add_types(std::string(events::kNoticeTypes));
  return CheckAbsent(kKind,
                     {{"types", endpoint.types_size() > 1 ||
                                    endpoint.types(0) != events::kNoticeTypes},
                      {"channels", !endpoint.channels().empty()},
                      {"customer_types_only", endpoint.customer_types_only()},
                      {"headers", !draft.secrets.headers().empty()},
                      {"wire_profile", endpoint.has_wire_profile()}});
}

class MailRenderer final : public Renderer {
 public:
  explicit MailRenderer(const Destination& destination)
      : url_(destination.endpoint.url()),
        internal_(destination.endpoint.internal()),
        from_(destination.endpoint.mail_from()) {}

  absl::Status Render(const wire::Webhook& webhook, Sources& /*sources*/,
                      internal::v1::SignedRequest& request) override {
    ASSIGN_OR_RETURN(Mail mail, WriteMail(from_, webhook));
    request.set_url(url_);
    request.set_internal(internal_);
    request.set_key(std::move(mail.to));
    request.set_body(std::move(mail.text));
    return absl::OkStatus();
  }

 private:
  const std::string url_;
  const bool internal_;
  const std::string from_;
};

// Mails go one after another, so more at once would only wait in the sender.
void AdjustDefaults(policy::Policy& defaults) { defaults.max_in_flight = 4; }

}  // namespace

constinit const Kind kKind{
    .number = v1::Endpoint::EMAIL,
    .noun = "an email endpoint",
    .audience = Audience::kHost,
    .also_needs = v1::Key::OPERATE,
    .for_all_tenants = true,
    .option_fields = kOptionFields,
    .features = kFeatures,
    .configure = Configure,
    .adjust_defaults = AdjustDefaults,
    .make_renderer = Make<MailRenderer>,
    .interpret = Interpret,
};

}  // namespace postern::kinds::email
