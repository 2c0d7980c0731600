#include <absl/status/statusor.h>
#include <google/protobuf/util/message_differencer.h>

#include <cstdint>
#include <map>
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
#include "libs/common/domain/events/types.h"
#include "libs/common/platform/json/message.h"
#include "libs/common/platform/proto_json.h"
#include "libs/common/platform/status.h"
#include "postern/v1/catalog.pb.h"

// Moves the catalogue in and out of a file that has a type on each line.

namespace postern::cli {
namespace {

using Catalogue = std::map<std::string, v1::EventType>;

v1::EventType SettingsOf(v1::EventType type) {
  type.clear_use();
  type.clear_created_at();
  type.clear_updated_at();
  return type;
}

absl::StatusOr<Catalogue> Fetch(const Client& client) {
  Catalogue types;
  RETURN_IF_ERROR(ForEachPage<v1::ListTypesResponse>(
      client, v1::ListTypesRequest(), [&](const v1::ListTypesResponse& page) {
        for (const v1::EventType& type : page.types())
          types[type.name()] = SettingsOf(type);
        return absl::OkStatus();
      }));
  return types;
}

absl::StatusOr<Catalogue> ReadCatalogue(const std::string& path) {
  Catalogue types;
  const auto add = [&](std::string_view line) {
    v1::EventType type;
    RETURN_IF_ERROR(json::ReadMessage(line, type));
    type = SettingsOf(type);
    RETURN_IF_ERROR(events::CheckCatalogued(type));
    if (types.size() == events::kMostCatalogued)
      return Invalid("a catalogue holds up to {} types",
                     events::kMostCatalogued);
    if (types.emplace(type.name(), type).second) return absl::OkStatus();
    return Invalid("name: an earlier line has {} too", type.name());
  };
  RETURN_IF_ERROR(
      ReadJsonLines(path, [&](int64_t number, std::string_view line) {
        return AtLine(number, add(line));
      }));
  return types;
}

absl::Status ImportTypes(const Arguments& arguments) {
  ASSIGN_OR_RETURN(const Client client, Connect(arguments, kAdminAddress));
  ASSIGN_OR_RETURN(const Catalogue wanted,
                   ReadCatalogue(*arguments.Get("FILE")));
  ASSIGN_OR_RETURN(const Catalogue present, Fetch(client));
  ImportCounts counts;
  for (const auto& [name, type] : wanted) {
    const auto found = present.find(name);
    if (found != present.end() &&
        google::protobuf::util::MessageDifferencer::Equals(found->second,
                                                           type)) {
      ++counts.unchanged;
      continue;
    }
    ++(found == present.end() ? counts.created : counts.updated);
    if (arguments.IsOn("--dry-run")) continue;
    v1::SetTypeRequest request;
    *request.mutable_type() = type;
    v1::EventType stored;
    RETURN_IF_ERROR(Annotate(name, client.Call(request, stored)));
  }
  return PrintImport(arguments, counts);
}

absl::Status ExportTypes(const Arguments& arguments) {
  ASSIGN_OR_RETURN(const Client client, Connect(arguments, kAdminAddress));
  ASSIGN_OR_RETURN(const Catalogue types, Fetch(client));
  std::string lines;
  for (const auto& [name, type] : types) lines += ToJson(type) + "\n";
  const std::string path = arguments.Get("--output").value_or("-");
  if (path == "-") return Write(lines);
  ASSIGN_OR_RETURN(const auto file, NewFile::Create(path));
  RETURN_IF_ERROR(file->Write(lines));
  return file->Commit();
}

}  // namespace

Command ImportTypesCommand() {
  const Parameters own{
      {"FILE", "", "", "A type in JSON on each line, or - for standard input."},
      {"--dry-run", "", "", "Check and count, and change nothing.",
       Form::kSwitch}};
  return {"import", "Add or replace the types in a file. Safe to repeat.",
          own + ConnectionParameters(kAdminAddress), ImportTypes};
}

Command ExportTypesCommand() {
  const Parameters own{
      {"--output", "FILE", "", "Where to write. Default: standard output."}};
  return {"export", "Write the catalogue, as `import` reads it.",
          own + ConnectionParameters(kAdminAddress), ExportTypes};
}

}  // namespace postern::cli
