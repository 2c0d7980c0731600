#include "cli/calls.h"

#include <absl/strings/str_join.h>
#include <absl/time/clock.h>
#include <google/protobuf/message.h>

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "cli/terminal.h"

namespace postern::cli {
namespace {

namespace pb = google::protobuf;
using Field = pb::FieldDescriptor;

// These match the page sizes that the services use.
constexpr int kDefaultPageSize = 50;
constexpr size_t kPageBytes = 2 << 20;

const Field* FieldOf(const pb::Message& message, const std::string& name) {
  return message.GetDescriptor()->FindFieldByName(name);
}

std::string Text(const pb::Message& message, const std::string& name) {
  return message.GetReflection()->GetString(message, FieldOf(message, name));
}

void SetText(pb::Message& message, const std::string& name, std::string text) {
  message.GetReflection()->SetString(&message, FieldOf(message, name),
                                     std::move(text));
}

// Adds a step's counts to `total`, and returns the sums as text. Of a field
// that is a message, `total` keeps the first value.
std::string AddCounts(const pb::Message& step, pb::Message& total) {
  const pb::Reflection& access = *total.GetReflection();
  std::vector<std::string> counts;
  for (int i = 0; i < total.GetDescriptor()->field_count(); ++i) {
    const Field* field = total.GetDescriptor()->field(i);
    if (field->cpp_type() == Field::CPPTYPE_MESSAGE && !field->is_repeated() &&
        access.HasField(step, field) && !access.HasField(total, field))
      access.MutableMessage(&total, field)
          ->CopyFrom(access.GetMessage(step, field));
    if (field->cpp_type() != Field::CPPTYPE_INT32) continue;
    const int sum =
        access.GetInt32(total, field) + access.GetInt32(step, field);
    access.SetInt32(&total, field, sum);
    if (i == 0 || sum > 0)
      counts.push_back(fmt::format("{} {}", field->name(), sum));
  }
  return absl::StrJoin(counts, ", ");
}

}  // namespace

absl::Status CallUntilFull(const Client& client, pb::Message& request,
                           pb::Message& page) {
  const pb::Reflection& access = *request.GetReflection();
  const Field* size = FieldOf(request, "page_size");
  const int asked = access.GetInt32(request, size);
  const int wanted =
      asked == 0 ? kDefaultPageSize : std::min(asked, kLargestPageSize);
  const std::unique_ptr<pb::Message> part(page.New());
  Ticker ticker;
  for (int found = 0;;) {
    access.SetInt32(&request, size, wanted - found);
    RETURN_IF_ERROR(client.Call(request, *part));
    const std::string token = Text(*part, "next_page_token");
    page.MergeFrom(*part);
    SetText(page, "next_page_token", token);
    found =
        page.GetReflection()->FieldSize(page, page.GetDescriptor()->field(0));
    if (token.empty() || found == wanted || page.ByteSizeLong() > kPageBytes)
      return absl::OkStatus();
    SetText(request, "page_token", token);
    if (ticker.Due())
      Say(fmt::format(
          "Searching, with {} found; a narrower search would end sooner",
          found));
  }
}

absl::Status CallInSteps(const Client& client, StopSignal& stop,
                         pb::Message& request, pb::Message& total) {
  const std::unique_ptr<pb::Message> step(total.New());
  Ticker ticker;
  for (std::string counts;;) {
    absl::Status status = stop.Wait(absl::ZeroDuration())
                              ? absl::CancelledError("interrupted")
                              : client.Call(request, *step);
    if (!status.ok()) {
      if (counts.empty()) return status;
      return {
          status.code(),
          fmt::format("{}; so far: {}; to carry on, repeat the command "
                      "with --resume {}",
                      Message(status), counts, Text(request, "resume_token"))};
    }
    counts = AddCounts(*step, total);
    const std::string token = Text(*step, "resume_token");
    if (token.empty()) break;
    SetText(request, "resume_token", token);
    if (ticker.Due())
      Say(fmt::format("So far: {} (--resume {})", counts, token));
  }
  const Field* dry_run = FieldOf(request, "dry_run");
  if (dry_run != nullptr && request.GetReflection()->GetBool(request, dry_run))
    Say("This was a dry run: nothing was changed.");
  return absl::OkStatus();
}

}  // namespace postern::cli
