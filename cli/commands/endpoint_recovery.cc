#include "cli/commands/endpoint_recovery.h"

#include <absl/status/statusor.h>
#include <absl/time/clock.h>
#include <absl/time/time.h>

#include <algorithm>

#include "cli/commands/history.h"
#include "libs/common/platform/duration.h"
#include "libs/common/platform/status.h"
#include "postern/v1/delivery.pb.h"
#include "postern/v1/history.pb.h"
#include "postern/v1/recovery.pb.h"

namespace postern::cli {
namespace {

constexpr Parameter kEndpointId{"ID", "", "endpoint_id", "The endpoint's id."};
constexpr absl::Duration kPollInterval = absl::Milliseconds(100);

// Follows a new delivery for as long as its first attempt is on its way, and
// returns what became of it.
absl::StatusOr<v1::Verdict> AwaitVerdict(const Client& client,
                                         const v1::Delivery& delivery,
                                         absl::Duration wait) {
  v1::ExplainEventRequest request;
  request.set_id(delivery.event_id());
  for (const absl::Time deadline = absl::Now() + wait;;) {
    absl::SleepFor(kPollInterval);
    v1::ExplainEventResponse response;
    RETURN_IF_ERROR(client.Call(request, response));
    if (response.verdicts().empty())
      return absl::NotFoundError("the test delivery has been erased");
    const v1::Verdict& verdict = response.verdicts(0);
    if ((verdict.reason() != v1::Verdict::QUEUED &&
         verdict.reason() != v1::Verdict::IN_FLIGHT) ||
        absl::Now() >= deadline)
      return verdict;
  }
}

absl::Status Test(const Arguments& arguments) {
  v1::SendTestEventRequest request;
  RETURN_IF_ERROR(FillRequest(arguments, request));
  ASSIGN_OR_RETURN(
      const absl::Duration wait,
      Annotate("--wait",
               ParseDuration(arguments.Get("--wait").value_or("20s"))));
  ASSIGN_OR_RETURN(const Client client, Connect(arguments, kAdminAddress));
  v1::Delivery delivery;
  RETURN_IF_ERROR(client.Call(request, delivery));
  if (wait == absl::ZeroDuration()) return Print(arguments, delivery, Details);

  ASSIGN_OR_RETURN(const v1::Verdict verdict,
                   AwaitVerdict(client, delivery, wait));
  v1::GetDeliveryRequest again;
  again.set_id(delivery.id());
  RETURN_IF_ERROR(client.Call(again, delivery));
  RETURN_IF_ERROR(Print(arguments, delivery, Details));
  if (delivery.state() == v1::Delivery::DELIVERED) return absl::OkStatus();
  return absl::FailedPreconditionError("the test event has not arrived: " +
                                       verdict.detail());
}

}  // namespace

Command TestEndpointCommand() {
  const Parameters own{
      kEndpointId,
      {"--wait", "DURATION", "",
       "How long to wait for the first attempt, or off. Default: 20s.",
       Form::kValueOrOff}};
  return {.name = "test",
          .summary = "Send a test event, and fail unless it arrives.",
          .parameters = own + ConnectionParameters(kAdminAddress),
          .run = Test,
          .examples = "postern endpoints test ID"};
}

Command BackfillCommand() {
  Parameters filter = EventFilter();
  std::ranges::find(filter, "--since", &Parameter::name)->required = true;
  return InSteps(Rpc<v1::BackfillEndpointRequest, v1::BackfillEndpointResponse>{
      .name = "backfill",
      .summary = "Give an endpoint the past events that it never had.",
      .parameters = Parameters{kEndpointId} + filter + Parameters{kDryRun},
      .examples =
          "postern endpoints backfill ID --since 7d --dry-run\n"
          "postern endpoints backfill ID --since 2030-01-31T09:00:00Z"});
}

Command ResetAllHealthCommand() {
  return InSteps(Rpc<v1::ResetHealthRequest, v1::ResetHealthResponse>{
      .name = "reset-health-all",
      .summary = "Reset the health of every failing endpoint that matches.",
      .parameters =
          {{"--tenant", "TENANT", "tenant", "Only this tenant's endpoints."},
           {"--error", "TEXT", "error_contains",
            "Only those whose last error contains this."},
           {"--since", "TIME", "since",
            "Only those that began failing from this time on, or an age like "
            "2h.",
            Form::kPastTime},
           {"--until", "TIME", "until",
            "Only those that began failing before this time.", Form::kPastTime},
           {"--include-gone", "", "include_gone",
            "Also those that answered 410.", Form::kSwitch},
           kDryRun},
      .examples = "postern endpoints reset-health-all --error 'name lookup' "
                  "--since 1h"});
}

}  // namespace postern::cli
