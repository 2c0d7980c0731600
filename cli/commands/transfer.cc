#include <absl/status/statusor.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/calls.h"
#include "cli/commands/commands.h"
#include "cli/commands/rpc.h"
#include "cli/lines.h"
#include "cli/new_file.h"
#include "cli/terminal.h"
#include "libs/common/domain/kinds/kinds.h"
#include "libs/common/platform/proto_json.h"
#include "libs/common/platform/status.h"
#include "postern/v1/endpoint.pb.h"
#include "postern/v1/transfer.pb.h"

namespace postern::cli {
namespace {

using Imported = v1::ImportEndpointsResponse::Result;
using Counts = std::map<Imported::Outcome, int>;

constexpr int kCallEndpoints = 100;
constexpr size_t kImportBytes = 4 << 20;
constexpr int kMostFaultsShown = 20;

// Whether a new endpoint would sign with a key that Postern makes up.
bool LacksKey(const v1::Endpoint& endpoint) {
  const kinds::Kind& kind = endpoint.kind() == v1::Endpoint::KIND_UNSPECIFIED
                                ? kinds::Default()
                                : kinds::Of(endpoint.kind());
  if (!kind.signs) return false;
  const auto& signatures = endpoint.wire_profile().signatures();
  if (signatures.empty()) return endpoint.secret().empty();
  return std::ranges::any_of(signatures, [&](const v1::Signature& signature) {
    return signature.scheme() == v1::Signature::STANDARD_V1A
               ? endpoint.signing_key().empty()
               : endpoint.secret().empty();
  });
}

// Imports the endpoints of a file. It reports each bad line, and carries on.
class Import {
 public:
  explicit Import(const Client& client) : client_(client) {}

  absl::Status Read(const std::string& path) {
    return ReadJsonLines(
        path,
        [&](int64_t number, std::string_view json) {
          return Note(AtLine(number, Add(number, json)));
        },
        [&](const absl::Status& fault) { return Note(fault); });
  }

  absl::StatusOr<Counts> Send(bool dry_run) {
    Counts counts;
    Ticker ticker;
    std::vector<int64_t> keyless;
    for (size_t first = 0, next = 0; next < entries_.size(); first = next) {
      v1::ImportEndpointsRequest request;
      request.set_dry_run(dry_run);
      for (size_t bytes = 0; next < entries_.size() &&
                             request.endpoints_size() < kCallEndpoints &&
                             bytes < kImportBytes;)
        bytes += (*request.add_endpoints() = entries_[next++].endpoint)
                     .ByteSizeLong();
      v1::ImportEndpointsResponse response;
      RETURN_IF_ERROR(client_.Call(request, response));
      for (const Imported& result : response.results()) {
        ++counts[result.outcome()];
        const auto& [line, endpoint] = entries_.at(first++);
        if (result.outcome() == Imported::CREATED && LacksKey(endpoint))
          keyless.push_back(line);
        if (result.outcome() == Imported::UPDATED && dry_run)
          Say(fmt::format("line {}: differs from {}", line, result.id()));
        if (result.outcome() == Imported::REFUSED)
          RETURN_IF_ERROR(Note(AtLine(line, Invalid("{}", result.error()))));
      }
      if (ticker.Due())
        Say(fmt::format("{} {} of {}", dry_run ? "Checked" : "Imported", next,
                        entries_.size()));
    }
    if (dry_run && !keyless.empty())
      Say(fmt::format(
          "warning: {}: no secret or signing_key is given, so Postern makes "
          "one up, which an existing receiver will refuse",
          NameLines(keyless)));
    return counts;
  }

  int faults() const { return faults_; }

 private:
  struct Entry {
    int64_t line = 0;
    v1::Endpoint endpoint;
  };

  absl::Status Add(int64_t number, std::string_view json) {
    v1::Endpoint endpoint;
    RETURN_IF_ERROR(FromJson(json, endpoint));
    const std::string& name =
        endpoint.external_id().empty() ? endpoint.id() : endpoint.external_id();
    const auto [first, fresh] =
        lines_.emplace(std::pair(endpoint.tenant(), name), number);
    if (!fresh && !name.empty())
      return Invalid("external_id: line {} is the same endpoint",
                     first->second);
    entries_.push_back({number, std::move(endpoint)});
    return absl::OkStatus();
  }

  absl::Status Note(const absl::Status& fault) {
    if (fault.ok()) return fault;
    Say(Message(fault));
    return ++faults_ < kMostFaultsShown
               ? absl::OkStatus()
               : Invalid("stopped after {} bad lines", faults_);
  }

  const Client& client_;
  std::vector<Entry> entries_;
  std::map<std::pair<std::string, std::string>, int64_t>
      lines_;  // By tenant and name.
  int faults_ = 0;
};

absl::Status RunImport(const Arguments& arguments) {
  ASSIGN_OR_RETURN(const Client client, Connect(arguments, kAdminAddress));
  Import import(client);
  RETURN_IF_ERROR(import.Read(*arguments.Get("FILE")));
  ASSIGN_OR_RETURN(Counts counts, import.Send(/*dry_run=*/true));
  if (import.faults() > 0)
    return Invalid("nothing was imported; mend the lines above");
  if (!arguments.IsOn("--dry-run")) {
    ASSIGN_OR_RETURN(counts, import.Send(/*dry_run=*/false));
  }
  if (import.faults() > 0)
    return Invalid("all but the lines above were imported");
  return PrintImport(arguments,
                     {counts[Imported::CREATED], counts[Imported::UPDATED],
                      counts[Imported::UNCHANGED]});
}

absl::Status RunExport(const Arguments& arguments) {
  v1::ExportEndpointsRequest request;
  RETURN_IF_ERROR(FillRequest(arguments, request));
  ASSIGN_OR_RETURN(const Client client, Connect(arguments, kAdminAddress));
  std::unique_ptr<NewFile> file;
  if (const std::string path = arguments.Get("--output").value_or("-");
      path != "-") {
    ASSIGN_OR_RETURN(file, NewFile::Create(path));
  }
  int count = 0;
  RETURN_IF_ERROR(ForEachPage<v1::ExportEndpointsResponse>(
      client, request, [&](const auto& page) {
        std::string lines;
        for (const v1::Endpoint& endpoint : page.endpoints())
          lines += ToJson(endpoint) + "\n";
        count += page.endpoints_size();
        return file ? file->Write(lines) : Write(lines);
      }));
  if (file) RETURN_IF_ERROR(file->Commit());
  Say(fmt::format("Exported {} endpoints, with their secrets in the clear.",
                  count));
  return absl::OkStatus();
}

}  // namespace

Command ImportCommand() {
  const Parameters own{
      {"FILE", "", "",
       "An endpoint in JSON on each line, or - for standard input."},
      {"--dry-run", "", "", "Check and count, and change nothing.",
       Form::kSwitch}};
  return {"import", "Create or update the endpoints in a file. Safe to repeat.",
          own + ConnectionParameters(kAdminAddress), RunImport};
}

Command ExportCommand() {
  const Parameters own{
      {"--tenant", "TENANT", "tenant", "Only this tenant's endpoints."},
      {"--output", "FILE", "", "Where to write. Default: standard output."}};
  return {"export",
          "Write endpoints with their secrets, as `import` reads them.",
          own + ConnectionParameters(kAdminAddress), RunExport};
}

}  // namespace postern::cli
