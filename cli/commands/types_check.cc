#include <absl/status/status.h>

#include <string>

#include "cli/calls.h"
#include "cli/commands/commands.h"
#include "cli/commands/rpc.h"
#include "cli/input.h"
#include "cli/terminal.h"
#include "libs/common/domain/events/event.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "postern/v1/catalog.pb.h"

namespace postern::cli {
namespace {

constexpr int kMostMisfitsShown = 100;

absl::Status CheckOnePayload(const Arguments& arguments, const Client& client,
                             const v1::CheckEventsRequest& given) {
  if (given.has_since() || given.has_until())
    return Invalid("give either a PAYLOAD, or --since for past events");
  v1::CheckPayloadRequest request;
  request.set_type(given.type());
  request.set_schema(given.schema());
  ASSIGN_OR_RETURN(*request.mutable_payload(),
                   Annotate("PAYLOAD", ReadInput(*arguments.Get("PAYLOAD"),
                                                 events::kMaxPayloadBytes)));
  if (!IsUtf8(request.payload())) return Invalid("PAYLOAD: is not UTF-8");
  v1::CheckPayloadResponse response;
  RETURN_IF_ERROR(client.Call(request, response));
  const std::string& violation = response.violation();
  RETURN_IF_ERROR(Print(arguments, response, [&](const auto& /*response*/) {
    return violation.empty() ? "It fits.\n" : Escape(violation) + "\n";
  }));
  return violation.empty() ? absl::OkStatus()
                           : FoundFault("the payload does not fit the schema");
}

absl::Status CheckPastEvents(const Arguments& arguments, const Client& client,
                             v1::CheckEventsRequest request) {
  if (!request.has_since())
    return Invalid("give either a PAYLOAD, or --since for past events");
  v1::CheckEventsResponse total;
  int64_t misfits = 0;
  do {
    v1::CheckEventsResponse page;
    RETURN_IF_ERROR(client.Call(request, page));
    total.set_checked(total.checked() + page.checked());
    total.set_skipped_redacted(total.skipped_redacted() +
                               page.skipped_redacted());
    misfits += page.misfits_size();
    for (const auto& misfit : page.misfits()) {
      if (total.misfits_size() < kMostMisfitsShown)
        *total.add_misfits() = misfit;
    }
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());

  RETURN_IF_ERROR(Print(arguments, total, [&](const auto& /*total*/) {
    std::string text;
    for (const auto& misfit : total.misfits())
      text += fmt::format("{}  {}\n", misfit.event_id(),
                          Escape(misfit.violation()));
    return text + fmt::format(
                      "Checked {}, of which {} did not fit. Skipped {} with "
                      "fields to redact.\n",
                      total.checked(), misfits, total.skipped_redacted());
  }));
  return misfits == 0
             ? absl::OkStatus()
             : FoundFault(fmt::format("{} of {} events do not fit the schema",
                                      misfits, total.checked()));
}

absl::Status CheckType(const Arguments& arguments) {
  v1::CheckEventsRequest request;
  RETURN_IF_ERROR(FillRequest(arguments, request));
  ASSIGN_OR_RETURN(const Client client, Connect(arguments, kAdminAddress));
  return arguments.Get("PAYLOAD") ? CheckOnePayload(arguments, client, request)
                                  : CheckPastEvents(arguments, client, request);
}

}  // namespace

Command CheckTypeCommand() {
  const Parameters own{
      {"TYPE", "", "type", "The type, such as invoice.paid."},
      {"PAYLOAD", "", "", "JSON text, @FILE or -.", Form::kValue, false},
      {"--schema", "JSON", "schema",
       "A schema to try in place of the type's: JSON text, @FILE or -.",
       Form::kDocument},
      {"--since", "TIME", "since",
       "Check the events from this RFC 3339 time or UTC day on, or an age like "
       "7d.",
       Form::kPastTime},
      {"--until", "TIME", "until", "Only those before this.", Form::kPastTime}};
  return {.name = "check",
          .summary = "Check a payload, or past events, against a schema.",
          .parameters = own + ConnectionParameters(kAdminAddress),
          .run = CheckType,
          .is_check = true};
}

}  // namespace postern::cli
