#include "cli/commands/emit_file.h"

#include <absl/status/statusor.h>
#include <absl/strings/strip.h>

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "cli/calls.h"
#include "cli/config.h"
#include "cli/lines.h"
#include "cli/terminal.h"
#include "libs/common/platform/crypto/hash.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/proto_json.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "postern/v1/event.pb.h"

namespace postern::cli {
namespace {

constexpr size_t kCallEvents = 1'000;
constexpr size_t kCallBytes = 3 << 20;
constexpr size_t kDigestBytes = 15;

// Whether `value` is a JSON object or array inside a string, which is how
// EmitRequest's JSON form holds a payload.
bool IsQuotedDocument(std::string_view value) {
  if (!value.starts_with('"')) return false;
  const std::string text = json::Unquote(value);
  return Trim(text).find_first_of("{[") == 0 && json::Check(text).ok();
}

// The payload is cut out first, so that it keeps its bytes.
absl::StatusOr<v1::EmitRequest> ParseEvent(std::string_view line) {
  const std::string_view payload =
      json::Find(line, std::array<std::string, 1>{"/payload"}).front();
  if (payload.empty()) return Invalid("payload: is required");
  if (IsQuotedDocument(payload))
    return Invalid(
        "payload: is a string that holds JSON; write that JSON itself");
  v1::EmitRequest event;
  RETURN_IF_ERROR(
      FromJson(std::string(line).replace(payload.data() - line.data(),
                                         payload.size(), "null"),
               event));
  event.set_payload(std::string(payload));
  return event;
}

// Sends a file's events in batches, in order.
class Loader {
 public:
  Loader(const Client& client, const Arguments& arguments)
      : client_(client),
        tenant_(arguments.Get("--tenant").value_or("")),
        batch_(arguments.Get("--batch").value_or("")) {}

  absl::Status Add(int64_t number, std::string_view line) {
    absl::StatusOr<v1::EmitRequest> event = ParseEvent(line);
    RETURN_IF_ERROR(AtLine(number, event.status()));
    if (event->tenant().empty()) event->set_tenant(tenant_);
    if (event->idempotency_key().empty())
      event->set_idempotency_key(KeyFor(event->tenant(), line));
    waiting_.push_back({number, *std::move(event)});
    bytes_ += line.size();
    return waiting_.size() < kCallEvents && bytes_ < kCallBytes
               ? absl::OkStatus()
               : Flush();
  }

  absl::Status Flush() {
    bytes_ = 0;
    return Send(std::exchange(waiting_, {}));
  }

  std::string Counts(bool json) const {
    return json ? fmt::format(R"({{"stored":{},"already_stored":{}}})", stored_,
                              already_stored_)
                : fmt::format("{} stored, {} stored already", stored_,
                              already_stored_);
  }

 private:
  struct Entry {
    int64_t line = 0;
    v1::EmitRequest event;
  };

  // Derives a line's idempotency key. The key does not depend on the line's
  // number, so mending a file changes no other line's key. Stored events hold
  // these keys, so the derivation must not change.
  std::string KeyFor(const std::string& tenant, std::string_view line) {
    const std::string digest =
        crypto::Sha256(json::Quote(batch_) + json::Quote(tenant) +
                       std::string(line))
            .substr(0, kDigestBytes);
    return fmt::format("file:{}:{}", ToHex(digest), ++seen_[digest]);
  }

  // A batch is stored whole or not at all, so a refused one is split in halves
  // until its first bad line is found.
  absl::Status Send(std::span<const Entry> entries) {
    if (entries.empty()) return absl::OkStatus();
    v1::EmitBatchRequest request;
    for (const Entry& entry : entries) *request.add_events() = entry.event;
    v1::EmitBatchResponse response;
    absl::Status status = client_.Call(request, response);
    if (status.ok()) {
      stored_ += response.event_ids_size() - response.already_stored();
      already_stored_ += response.already_stored();
      if (ticker_.Due()) Say("So far: " + Counts(false));
    }
    if (!absl::StartsWith(status.message(), "events[")) return status;
    if (entries.size() == 1) {
      return AtLine(
          entries.front().line,
          {status.code(), absl::StripPrefix(status.message(), "events[0].")});
    }
    RETURN_IF_ERROR(Send(entries.first(entries.size() / 2)));
    return Send(entries.subspan(entries.size() / 2));
  }

  const Client& client_;
  const std::string tenant_;
  const std::string batch_;
  std::unordered_map<std::string, int64_t> seen_;  // By digest.
  std::vector<Entry> waiting_;
  size_t bytes_ = 0;
  int64_t stored_ = 0;
  int64_t already_stored_ = 0;
  Ticker ticker_;
};

}  // namespace

absl::Status EmitFile(const Arguments& arguments) {
  for (const auto& [parameter, values] : arguments.given) {
    if (!IsUtf8(values.front()) && parameter.name != "--file")
      return Invalid("{}: is not UTF-8", parameter.name);
    if (!parameter.field.empty() && parameter.name != "--tenant")
      return Invalid(
          "{}: cannot be combined with --file; put it in the file's lines",
          parameter.name);
  }
  ASSIGN_OR_RETURN(const Client client, Connect(arguments, kRelayAddress));
  Loader loader(client, arguments);
  const absl::Status read = ReadJsonLines(
      *arguments.Get("--file"), [&](int64_t number, std::string_view line) {
        return loader.Add(number, line);
      });
  // The buffered lines are sent even if reading failed. An error in them is
  // reported first, since they come earlier in the file.
  absl::Status status = loader.Flush();
  status.Update(read);
  if (status.ok()) return Write(loader.Counts(arguments.json) + "\n");
  Say(fmt::format("Stopped with {}. Running it again makes no duplicates.",
                  loader.Counts(false)));
  return status;
}

}  // namespace postern::cli
