#include "cli/commands/emit_file.h"

#include <absl/status/statusor.h>
#include <absl/strings/strip.h>

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "cli/calls.h"
#include "cli/commands/event_record.h"
#include "cli/config.h"
#include "cli/lines.h"
#include "cli/terminal.h"
#include "libs/common/platform/crypto/hash.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "postern/v1/event.pb.h"

namespace postern::cli {
namespace {

constexpr size_t kCallEvents = 1'000;
constexpr size_t kCallBytes = 3 << 20;
constexpr size_t kDigestBytes = 15;

using EventHandler = std::function<absl::Status(
    int64_t number, std::string_view line, v1::EmitRequest)>;

// Spreadsheets leave no-break spaces too.
bool HasSpaceAround(std::string_view text) {
  constexpr std::string_view kNoBreak = "\u00a0";
  return Trim(text) != text || text.starts_with(kNoBreak) ||
         text.ends_with(kNoBreak);
}

// Gives `handle` each event of the file, with its line.
absl::Status ReadEvents(const Arguments& arguments,
                        const EventHandler& handle) {
  const std::string tenant = arguments.Get("--tenant").value_or("");
  std::vector<int64_t> spaced;
  absl::Status status = ReadJsonRecords(
      *arguments.Get("--file"), [&](int64_t number, std::string_view line) {
        ASSIGN_OR_RETURN(
            v1::EmitRequest event,
            Annotate(fmt::format("line {}", number), ParseEvent(line)));
        if (event.tenant().empty()) event.set_tenant(tenant);
        if (HasSpaceAround(event.tenant())) spaced.push_back(number);
        RETURN_IF_ERROR(AtLine(number, CheckOffline(event)));
        return handle(number, line, std::move(event));
      });
  if (!spaced.empty())
    Say(
        fmt::format("warning: {}: tenant: has spaces around it, which make it "
                    "another tenant",
                    Printable(NameLines(spaced))));
  return status;
}

absl::Status DryRun(const Arguments& arguments) {
  int64_t events = 0;
  RETURN_IF_ERROR(ReadEvents(arguments, [&](auto&&... /*event*/) {
    ++events;
    return absl::OkStatus();
  }));
  Say("This was a dry run: nothing was stored, and neither the catalogue nor "
      "idempotency keys were checked.");
  return Write(arguments.json ? fmt::format("{{\"valid\":{}}}\n", events)
                              : fmt::format("{} valid\n", events));
}

// Sends a file's events in batches, in order.
class Loader {
 public:
  Loader(const Client& client, const Arguments& arguments)
      : client_(client), batch_(arguments.Get("--batch").value_or("")) {}

  absl::Status Add(int64_t number, std::string_view line,
                   v1::EmitRequest event) {
    if (event.idempotency_key().empty())
      event.set_idempotency_key(KeyFor(event.tenant(), line));
    waiting_.push_back({number, std::move(event)});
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
  if (arguments.IsOn("--dry-run")) return DryRun(arguments);
  ASSIGN_OR_RETURN(const Client client, Connect(arguments, kRelayAddress));
  Loader loader(client, arguments);
  const absl::Status read =
      ReadEvents(arguments, std::bind_front(&Loader::Add, &loader));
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
