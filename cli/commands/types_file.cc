#include <absl/status/statusor.h>
#include <absl/strings/str_split.h>
#include <google/protobuf/util/message_differencer.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/calls.h"
#include "cli/commands/commands.h"
#include "cli/commands/rpc.h"
#include "cli/commands/specs/specs.h"
#include "cli/input.h"
#include "cli/lines.h"
#include "cli/new_file.h"
#include "cli/terminal.h"
#include "libs/common/domain/events/types.h"
#include "libs/common/platform/file.h"
#include "libs/common/platform/json/message.h"
#include "libs/common/platform/proto_json.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "postern/v1/catalog.pb.h"

// Moves the catalogue in and out of files: one that has a type on each line, or
// a description of an API.

namespace postern::cli {
namespace {

// A file whose format is not given as jsonl is read whole.
constexpr size_t kLargestTypesFile = 64 << 20;

struct TypesFile {
  Catalogue types;
  // It describes types, and has none of their other settings.
  bool is_spec = false;
};

v1::EventType SettingsOf(v1::EventType type) {
  type.clear_use();
  type.clear_created_at();
  type.clear_updated_at();
  type.clear_etag();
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

absl::Status AddTypeLine(std::string_view line, Catalogue& types) {
  RETURN_IF_ERROR(CheckObject(line));
  v1::EventType type;
  RETURN_IF_ERROR(json::ReadMessage(line, type));
  type = SettingsOf(type);
  RETURN_IF_ERROR(events::CheckCatalogued(type));
  if (types.size() == events::kMostCatalogued)
    return Invalid("a catalogue holds up to {} types", events::kMostCatalogued);
  if (types.emplace(type.name(), type).second) return absl::OkStatus();
  return Invalid("name: an earlier line has {} too", type.name());
}

absl::StatusOr<TypesFile> ReadTypesFile(const Arguments& arguments) {
  const std::string path = *arguments.Get("FILE");
  const std::string format = arguments.Get("--format").value_or("");
  TypesFile file;
  const auto add = [&](int64_t number, std::string_view line) {
    return AtLine(number, AddTypeLine(line, file.types));
  };
  if (format == "jsonl") {
    RETURN_IF_ERROR(ReadLines(path, add));
    return file;
  }
  if (!format.empty() && format != "openapi")
    return Invalid("--format: must be jsonl or openapi");

  ASSIGN_OR_RETURN(
      const std::string text,
      ReadInput(path == "-" ? path : "@" + path, kLargestTypesFile));
  file.is_spec = format == "openapi" || LooksLikeSpec(text);
  if (file.is_spec) {
    ASSIGN_OR_RETURN(file.types, ReadOpenApi(text));
    return file;
  }
  int64_t number = 0;
  for (const auto each : absl::StrSplit(text, '\n')) {
    ++number;
    std::string line(each);
    RETURN_IF_ERROR(DropByteOrderMark(path, line));
    if (!Trim(line).empty()) RETURN_IF_ERROR(add(number, Trim(line)));
  }
  return file;
}

// A request that sets only what a description of an API says of a type.
v1::SetTypeRequest Describing(const v1::EventType& said,
                              v1::EventType present) {
  v1::SetTypeRequest request;
  auto& mask = *request.mutable_update_mask();
  if (!said.description().empty()) mask.add_paths("description");
  if (!said.example().empty()) mask.add_paths("example");
  if (!said.schema().empty()) mask.add_paths("schema");
  mask.add_paths("deprecated");
  present.clear_deprecated();
  present.MergeFrom(said);
  *request.mutable_type() = std::move(present);
  return request;
}

// Only admin can judge a schema. It is asked first, so that a bad one does not
// stop an import half way.
absl::Status TrySchema(const Client& client, const v1::EventType& type) {
  if (type.schema().empty()) return absl::OkStatus();
  v1::CheckPayloadRequest request;
  request.set_type(type.name());
  request.set_schema(type.schema());
  request.set_payload(type.example().empty() ? "null" : type.example());
  v1::CheckPayloadResponse response;
  RETURN_IF_ERROR(client.Call(request, response));
  if (type.example().empty() || response.violation().empty())
    return absl::OkStatus();
  return Invalid("example: does not fit the schema: {}", response.violation());
}

absl::Status ImportTypes(const Arguments& arguments) {
  ASSIGN_OR_RETURN(const Client client, Connect(arguments, kAdminAddress));
  ASSIGN_OR_RETURN(const TypesFile file, ReadTypesFile(arguments));
  ASSIGN_OR_RETURN(Catalogue catalogue, Fetch(client));
  ImportCounts counts;
  std::vector<v1::SetTypeRequest> requests;
  for (const auto& [name, type] : file.types) {
    const bool is_new = !catalogue.contains(name);
    const v1::EventType& present = catalogue[name];
    v1::SetTypeRequest request;
    if (file.is_spec) {
      request = Describing(type, present);
    } else {
      *request.mutable_type() = type;
    }
    if (google::protobuf::util::MessageDifferencer::Equals(present,
                                                           request.type())) {
      ++counts.unchanged;
      continue;
    }
    ++(is_new ? counts.created : counts.updated);
    RETURN_IF_ERROR(Annotate(name, TrySchema(client, request.type())));
    requests.push_back(std::move(request));
  }
  if (arguments.IsOn("--dry-run")) requests.clear();
  for (const v1::SetTypeRequest& request : requests) {
    v1::EventType stored;
    RETURN_IF_ERROR(
        Annotate(request.type().name(), client.Call(request, stored)));
  }
  return PrintImport(arguments, counts);
}

absl::Status ExportTypes(const Arguments& arguments) {
  const std::string format = arguments.Get("--format").value_or("jsonl");
  if (format != "jsonl" && format != "asyncapi")
    return Invalid("--format: must be jsonl or asyncapi");
  ASSIGN_OR_RETURN(const Client client, Connect(arguments, kAdminAddress));
  ASSIGN_OR_RETURN(const Catalogue types, Fetch(client));
  std::string text;
  if (format == "asyncapi") {
    ASSIGN_OR_RETURN(text, WriteAsyncApi(types));
  } else {
    for (const auto& [name, type] : types) text += ToJson(type) + "\n";
  }
  const std::string path = arguments.Get("--output").value_or("-");
  if (path == "-") return Write(text);
  ASSIGN_OR_RETURN(const auto file, NewFile::Create(path));
  RETURN_IF_ERROR(file->Write(text));
  return file->Commit();
}

}  // namespace

Command ImportTypesCommand() {
  const Parameters own{
      {"FILE", "", "",
       "A type in JSON on each line, or an OpenAPI 3.1 document in JSON or "
       "YAML. - is standard input."},
      {"--format", "jsonl|openapi", "",
       "Default: what the file looks like. OpenAPI's webhooks set only "
       "descriptions, examples, schemas and deprecation."},
      {"--dry-run", "", "", "Check and count, and change nothing.",
       Form::kSwitch}};
  return {"import", "Add or replace the types in a file. Safe to repeat.",
          own + ConnectionParameters(kAdminAddress), ImportTypes};
}

Command ExportTypesCommand() {
  const Parameters own{
      {"--output", "FILE", "", "Where to write. Default: standard output."},
      {"--format", "jsonl|asyncapi", "",
       "Default: jsonl, which `import` reads. AsyncAPI 3 has the types that "
       "portals list."}};
  return {"export", "Write the catalogue, to import or to publish.",
          own + ConnectionParameters(kAdminAddress), ExportTypes};
}

}  // namespace postern::cli
