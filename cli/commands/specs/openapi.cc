#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "cli/commands/specs/json_tree.h"
#include "cli/commands/specs/references.h"
#include "cli/commands/specs/specs.h"
#include "cli/terminal.h"
#include "libs/common/domain/events/types.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::cli {
namespace {

constexpr size_t kDescriptionBytes = 1'024;

// Follows OpenAPI's own references, to a path item, a body or an example.
absl::StatusOr<const JsonTree*> Follow(const JsonTree& document,
                                       const JsonTree* value) {
  constexpr int kMostSteps = 32;
  for (int step = 0; step < kMostSteps; ++step) {
    if (value == nullptr || value->StringAt("$ref").empty()) return value;
    ASSIGN_OR_RETURN(const TreePlace target,
                     ResolveRef(document, nullptr, value->StringAt("$ref")));
    value = target.value;
  }
  return Invalid("$ref goes round in a circle");
}

const JsonTree* OperationOf(const JsonTree& path_item) {
  for (const char* method : {"post", "put", "patch"}) {
    if (const JsonTree* operation = path_item.Find(method)) return operation;
  }
  return nullptr;
}

const JsonTree* JsonContentOf(const JsonTree& content) {
  if (const JsonTree* plain = content.Find("application/json")) return plain;
  const auto found = std::ranges::find_if(content.children, [](auto& media) {
    return absl::StrContains(absl::AsciiStrToLower(media.key), "json") ||
           media.key.ends_with("/*");
  });
  return found == content.children.end() ? nullptr : &*found;
}

std::string DescriptionOf(const std::string& name,
                          std::initializer_list<const JsonTree*> parts) {
  for (const JsonTree* part : parts) {
    if (part == nullptr) continue;
    for (const char* field : {"description", "summary"}) {
      const std::string text(Trim(part->StringAt(field)));
      if (text.size() > kDescriptionBytes)
        Say(fmt::format("{}: its description is cut to {} bytes", name,
                        kDescriptionBytes));
      if (!text.empty()) return Abridge(text, kDescriptionBytes);
    }
  }
  return "";
}

// Postern reads a schema as 2020-12, unless it says that it is of draft 7.
std::string DialectOf(const JsonTree& document, const JsonTree& schema) {
  const JsonTree* target = Follow(document, &schema).value_or(&schema);
  for (const std::string& dialect :
       {schema.StringAt("$schema"), target->StringAt("$schema"),
        document.StringAt("jsonSchemaDialect")}) {
    if (!dialect.empty())
      return absl::StrContains(dialect, "/draft-0") ? dialect : "";
  }
  return "";
}

absl::StatusOr<JsonTree> SchemaOf(const JsonTree& document,
                                  const JsonTree& schema) {
  const std::string dialect = DialectOf(document, schema);
  const std::string folder = dialect.empty() ? "$defs" : "definitions";
  Bundle bundle = Lift(document, schema, {"#", "#/" + folder + "/"});
  RETURN_IF_ERROR(bundle.fault);
  if (!bundle.definitions.children.empty())
    bundle.schema.Set(folder, std::move(bundle.definitions));
  if (!dialect.empty() && bundle.schema.IsObject())
    bundle.schema.Set("$schema", dialect);
  return std::move(bundle.schema);
}

// Null if there is none, or only ones that are in other files.
absl::StatusOr<const JsonTree*> ExampleOf(const JsonTree& document,
                                          const JsonTree& media,
                                          const JsonTree& schema) {
  if (const JsonTree* example = media.Find("example")) return example;
  if (const JsonTree* examples = media.Find("examples")) {
    for (const JsonTree& each : examples->children) {
      ASSIGN_OR_RETURN(const JsonTree* named, Follow(document, &each));
      if (const JsonTree* value = named->Find("value")) return value;
    }
  }
  const JsonTree* listed = schema.Find("examples");
  if (listed != nullptr && listed->IsArray() && !listed->children.empty())
    return &listed->children.front();
  return schema.Find("example");
}

absl::Status ReadContent(const JsonTree& document, const JsonTree& content,
                         v1::EventType& type) {
  ASSIGN_OR_RETURN(const JsonTree* media,
                   Follow(document, JsonContentOf(content)));
  if (media == nullptr) return Invalid("has no JSON content");
  JsonTree schema;
  if (const JsonTree* given = media->Find("schema")) {
    ASSIGN_OR_RETURN(schema, Annotate("schema", SchemaOf(document, *given)));
    type.set_schema(schema.ToJson());
  }
  ASSIGN_OR_RETURN(const JsonTree* example,
                   Annotate("examples", ExampleOf(document, *media, schema)));
  if (example != nullptr) type.set_example(example->ToJson());
  return absl::OkStatus();
}

absl::StatusOr<v1::EventType> ReadWebhook(const JsonTree& document,
                                          const JsonTree& webhook) {
  ASSIGN_OR_RETURN(const JsonTree* path_item, Follow(document, &webhook));
  const JsonTree* operation = OperationOf(*path_item);
  if (operation == nullptr) return Invalid("has no post, put or patch");
  ASSIGN_OR_RETURN(const JsonTree* body,
                   Annotate("requestBody",
                            Follow(document, operation->Find("requestBody"))));

  v1::EventType type;
  type.set_name(webhook.key);
  type.set_description(
      DescriptionOf(webhook.key, {operation, &webhook, path_item, body}));
  const JsonTree* deprecated = operation->Find("deprecated");
  if (deprecated != nullptr && deprecated->text != "true" &&
      deprecated->text != "false")
    return Invalid("deprecated: must be true or false");
  type.set_deprecated(deprecated != nullptr && deprecated->text == "true");
  if (body != nullptr) {
    const JsonTree* content = body->Find("content");
    if (content == nullptr) return Invalid("requestBody: has no content");
    RETURN_IF_ERROR(
        Annotate("requestBody", ReadContent(document, *content, type)));
  }
  RETURN_IF_ERROR(events::CheckCatalogued(type));
  return type;
}

absl::Status CheckVersion(const JsonTree& document) {
  const JsonTree* given = document.Find("openapi");
  if (given == nullptr)
    return Invalid(
        "the document has no openapi field; only OpenAPI 3.1 can be imported");
  // In YAML, a bare 3.1 is a number.
  const std::string version =
      given->IsString() ? document.StringAt("openapi") : given->text;
  if (version.starts_with("3.") && !version.starts_with("3.0"))
    return absl::OkStatus();
  return Invalid("openapi: is {}, but webhooks need version 3.1 or later",
                 Printable(version));
}

// Whether a line begins with one of the keys that name a description's format.
bool NamesFormat(std::string_view line) {
  const size_t colon = line.find(':');
  if (colon == std::string_view::npos) return false;
  std::string key(line.substr(0, colon));
  std::erase_if(key, [](char c) {
    return absl::ascii_isspace(c) ||
           std::string_view("{\"'").find(c) != std::string_view::npos;
  });
  return key == "openapi" || key == "swagger" || key == "asyncapi";
}

}  // namespace

bool LooksLikeSpec(std::string_view text) {
  text = Trim(text);
  // A document of one line may have that key anywhere. Several lines of JSON
  // are not one value.
  if (text.starts_with('{') && json::Check(text).ok()) {
    bool found = false;
    json::ForEach(text, [&](const std::string& key, std::string_view) {
      found = found || NamesFormat(key + ":");
      return absl::OkStatus();
    }).IgnoreError();
    return found;
  }
  for (const auto line :
       absl::StrSplit(ToAbsl(text), absl::ByAnyChar("\r\n"))) {
    if (NamesFormat(FromAbsl(line))) return true;
  }
  return false;
}

absl::StatusOr<Catalogue> ReadOpenApi(const std::string& text) {
  // A slash begins a comment, which is better refused as JSON than as YAML.
  const bool is_json = Trim(text).find_first_of("{/") == 0;
  ASSIGN_OR_RETURN(const JsonTree document,
                   is_json ? ParseJson(text) : ParseYaml(text));
  RETURN_IF_ERROR(CheckVersion(document));
  const JsonTree* webhooks = document.Find("webhooks");
  if (webhooks == nullptr || !webhooks->IsObject())
    return Invalid("the document has no map of webhooks");
  if (webhooks->children.size() > events::kMostCatalogued)
    return Invalid("a catalogue holds up to {} types", events::kMostCatalogued);
  Catalogue types;
  for (const JsonTree& webhook : webhooks->children) {
    const std::string where = "webhooks: " + Printable(webhook.key);
    ASSIGN_OR_RETURN(v1::EventType type,
                     Annotate(where, ReadWebhook(document, webhook)));
    if (!types.emplace(webhook.key, std::move(type)).second)
      return Invalid("{}: is repeated", where);
  }
  return types;
}

}  // namespace postern::cli
