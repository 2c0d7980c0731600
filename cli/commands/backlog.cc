#include <absl/status/statusor.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/time/time.h>
#include <google/protobuf/util/time_util.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/commands/rpc.h"
#include "cli/commands/upkeep.h"
#include "cli/terminal.h"
#include "libs/common/platform/duration.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "postern/v1/backlog.pb.h"

namespace postern::cli {
namespace {

namespace pb = google::protobuf;

struct Limits {
  std::optional<int64_t> count;
  std::optional<absl::Duration> age;
};

absl::StatusOr<Limits> ReadLimits(const Arguments& arguments) {
  Limits limits;
  if (const auto text = arguments.Get("--fail-over")) {
    if (!absl::SimpleAtoi(*text, &limits.count.emplace()) || limits.count < 0) {
      return Invalid("--fail-over: \"{}\" is not a count such as 1000",
                     Printable(*text));
    }
  }
  if (const auto text = arguments.Get("--fail-age")) {
    ASSIGN_OR_RETURN(limits.age, Annotate("--fail-age", ParseDuration(*text)));
  }
  return limits;
}

// Protobuf's JSON would quote the counts and leave out an unset time, which
// makes work for every script that reads them.
absl::Status PrintBacklog(const Arguments& arguments, const auto& backlog) {
  std::vector<std::string> members;
  std::vector<Line> lines;
  for (int i = 0; i < backlog.GetDescriptor()->field_count(); ++i) {
    const pb::FieldDescriptor& field = *backlog.GetDescriptor()->field(i);
    std::string text = "-";
    std::string json = "null";
    if (field.message_type() == nullptr) {
      json = text =
          std::to_string(backlog.GetReflection()->GetInt64(backlog, &field));
    } else if (backlog.has_oldest_undelivered_at()) {
      text = pb::util::TimeUtil::ToString(backlog.oldest_undelivered_at());
      json = '"' + text + '"';
    }
    members.push_back(fmt::format("\"{}\":{}", field.name(), json));
    lines.push_back({field.name(), text});
  }
  return Write(arguments.json ? "{" + absl::StrJoin(members, ",") + "}\n"
                              : Align(lines));
}

// What --fail-over is compared with, and its name.
using Count = std::pair<int64_t, std::string_view>;

Count Behind(const v1::GetBacklogRequest& /*request*/,
             const v1::Backlog& backlog) {
  return {backlog.waiting(), "waiting"};
}

Count Behind(const v1::GetDeliveryBacklogRequest& request,
             const v1::DeliveryBacklog& backlog) {
  if (request.endpoint_id().empty()) return {backlog.ready(), "ready"};
  return {backlog.total(), "unsettled"};
}

template <typename Request, typename Response>
absl::Status Check(const Arguments& arguments) {
  ASSIGN_OR_RETURN(const Limits limits, ReadLimits(arguments));
  Request request;
  RETURN_IF_ERROR(FillRequest(arguments, request));
  ASSIGN_OR_RETURN(const Client client, Connect(arguments, kAdminAddress));
  Response backlog;
  RETURN_IF_ERROR(client.Call(request, backlog));
  RETURN_IF_ERROR(PrintBacklog(arguments, backlog));

  const auto [count, state] = Behind(request, backlog);
  if (limits.count && count >= *limits.count) {
    return FoundFault(fmt::format("{} {}, and --fail-over is {}", count, state,
                                  *limits.count));
  }
  const absl::Duration age = absl::Seconds(backlog.oldest_age_seconds());
  if (limits.age && backlog.has_oldest_undelivered_at() && age >= *limits.age) {
    return FoundFault(
        fmt::format("the oldest has waited {}, and --fail-age is {}",
                    DurationText(age), DurationText(*limits.age)));
  }
  return absl::OkStatus();
}

absl::Status RunBacklog(const Arguments& arguments) {
  if (arguments.IsOn("--deliveries") || arguments.Get("--endpoint"))
    return Check<v1::GetDeliveryBacklogRequest, v1::DeliveryBacklog>(arguments);
  return Check<v1::GetBacklogRequest, v1::Backlog>(arguments);
}

}  // namespace

Command BacklogCommand() {
  const Parameters parameters{
      {"--deliveries", "", "", "Count deliveries, in place of events.",
       Form::kSwitch},
      {"--endpoint", "ID", "endpoint_id",
       "Count one endpoint's deliveries. The limits then cover every state."},
      {"--tenant", "T", "tenant", "Count only this tenant's."},
      {"--all-environments", "", "all_environments",
       "Count the whole installation, not just the key's environment.",
       Form::kSwitch},
      {"--fail-over", "N", "",
       "Exit 1 at N or more waiting events, or ready deliveries."},
      {"--fail-age", "DURATION", "",
       "Exit 1 once the oldest has waited this long."},
  };
  return {.name = "backlog",
          .summary = "Count the work that is waiting, and check it.",
          .parameters = parameters + ConnectionParameters(kAdminAddress),
          .run = RunBacklog,
          .examples =
              "postern backlog --fail-over 1000 --fail-age 5m\n"
              "postern backlog --deliveries --all-environments --json",
          .is_check = true};
}

}  // namespace postern::cli
