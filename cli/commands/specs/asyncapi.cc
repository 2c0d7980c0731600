#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "cli/commands/specs/json_tree.h"
#include "cli/commands/specs/references.h"
#include "cli/commands/specs/specs.h"
#include "libs/common/platform/status.h"

namespace postern::cli {
namespace {

constexpr std::string_view kIntroduction =
    "Each message describes the payload of one type of event. Unless an "
    "endpoint asks for another form, that is the `data` of the request's body.";

JsonTree ReferenceTo(std::string_view pointer) {
  return JsonTree().Set("$ref", pointer);
}

// AsyncAPI's tools follow a `$ref` even in data, so such data must be left out.
bool HoldsReference(const JsonTree& data) {
  return data.Find("$ref") != nullptr ||
         std::ranges::any_of(data.children, HoldsReference);
}

void Rename(JsonTree& schema, std::string_view from, std::string_view to) {
  const JsonTree* keyword = schema.Find(from);
  if (keyword == nullptr) return;
  schema.Set(to, *keyword);
  schema.Erase(from);
}

// Moves a keyword, under the name `as`, into a further schema that must hold.
void MoveToAllOf(JsonTree& schema, std::string_view name, std::string_view as) {
  const JsonTree* keyword = schema.Find(name);
  if (keyword == nullptr) return;
  const JsonTree* present = schema.Find("allOf");
  JsonTree all = present != nullptr ? *present : JsonTree::Array();
  all.Append(JsonTree().Set(as, *keyword));
  schema.Erase(name);
  schema.Set("allOf", std::move(all));
}

// Those tools take even a property that is named `$ref` for a reference.
void HideRefProperty(JsonTree& schema) {
  const JsonTree* properties = schema.Find("properties");
  if (properties != nullptr && properties->Find("$ref") != nullptr) {
    const JsonTree* present = schema.Find("patternProperties");
    JsonTree patterns = present != nullptr ? *present : JsonTree();
    patterns.Set("^[$]ref$", *properties->Find("$ref"));
    schema.Set("patternProperties", std::move(patterns));
  }
  for (JsonTree& keyword : schema.children) {
    if (SchemasIn(keyword) == Holds::kMany) keyword.Erase("$ref");
  }
}

// AsyncAPI's schemas are of draft 7. Newer keywords that it has no words for
// stay as notes, so the result never refuses what the original takes.
void ToDraft7(JsonTree& schema) {
  if (!schema.IsObject()) return;
  std::erase_if(schema.children, [](const JsonTree& keyword) {
    return SchemasIn(keyword) == Holds::kNone && HoldsReference(keyword);
  });
  for (JsonTree& keyword : schema.children) {
    const Holds holds = SchemasIn(keyword);
    if (holds == Holds::kOne) ToDraft7(keyword);
    if (holds == Holds::kMany)
      std::ranges::for_each(keyword.children, ToDraft7);
  }
  HideRefProperty(schema);
  if (schema.Find("prefixItems") != nullptr) {
    Rename(schema, "items", "additionalItems");
    Rename(schema, "prefixItems", "items");
  }
  if (const JsonTree* least = schema.Find("minContains");
      least != nullptr && least->text == "0")
    schema.Erase("contains");
  MoveToAllOf(schema, "dependentRequired", "dependencies");
  MoveToAllOf(schema, "dependentSchemas", "dependencies");
  // Draft 7 ignores whatever stands beside a reference.
  if (schema.children.size() > 1) MoveToAllOf(schema, "$ref", "$ref");
}

class AsyncApiWriter {
 public:
  absl::Status Add(const v1::EventType& type) {
    const std::string key = UnusedKey(messages_, type.name());
    ASSIGN_OR_RETURN(JsonTree message, MessageOf(type, key));
    messages_.Set(key, std::move(message));
    channels_.Set(
        key, JsonTree()
                 .Set("address", type.name())
                 .Set("messages",
                      JsonTree().Set(
                          key, ReferenceTo("#/components/messages/" + key))));
    const std::string channel = "#/channels/" + key;
    operations_.Set(key,
                    JsonTree()
                        .Set("action", "send")
                        .Set("channel", ReferenceTo(channel))
                        .Set("messages", JsonTree::Array().Append(ReferenceTo(
                                             channel + "/messages/" + key))));
    return absl::OkStatus();
  }

  std::string Finish() {
    JsonTree document;
    document.Set("asyncapi", "3.0.0")
        .Set("info", JsonTree()
                         .Set("title", "Webhooks")
                         .Set("version", "1.0.0")
                         .Set("description", kIntroduction))
        .Set("defaultContentType", "application/json")
        .Set("channels", std::move(channels_))
        .Set("operations", std::move(operations_))
        .Set("components", JsonTree()
                               .Set("messages", std::move(messages_))
                               .Set("schemas", std::move(schemas_)));
    return document.ToIndentedJson() + "\n";
  }

 private:
  absl::StatusOr<JsonTree> MessageOf(const v1::EventType& type,
                                     const std::string& key) {
    JsonTree message;
    message.Set("name", type.name());
    if (!type.description().empty())
      message.Set("description", type.description());
    if (!type.group().empty())
      message.Set("tags", JsonTree::Array().Append(
                              JsonTree().Set("name", type.group())));
    if (type.deprecated()) message.Set("deprecated", JsonTree{.text = "true"});
    if (!type.schema().empty()) {
      ASSIGN_OR_RETURN(const JsonTree schema, ParseJson(type.schema()));
      message.Set("payload", AddSchema(schema, key));
    }
    if (!type.example().empty()) {
      ASSIGN_OR_RETURN(const JsonTree example, ParseJson(type.example()));
      if (!HoldsReference(example))
        message.Set("examples", JsonTree::Array().Append(
                                    JsonTree().Set("payload", example)));
    }
    return message;
  }

  // Returns a reference to it.
  JsonTree AddSchema(const JsonTree& schema, const std::string& key) {
    const std::string root = "#/components/schemas/" + key;
    Bundle bundle = Lift(schema, schema, {root, root + "/definitions/"});
    // A payload's schema must be an object, and not true or false.
    if (!bundle.schema.IsObject())
      bundle.schema =
          JsonTree().Set("allOf", JsonTree::Array().Append(bundle.schema));
    ToDraft7(bundle.schema);
    std::ranges::for_each(bundle.definitions.children, ToDraft7);
    if (!bundle.definitions.children.empty()) {
      MoveToAllOf(bundle.schema, "$ref", "$ref");
      bundle.schema.Set("definitions", std::move(bundle.definitions));
    }
    schemas_.Set(key, std::move(bundle.schema));
    return ReferenceTo(root);
  }

  JsonTree channels_;
  JsonTree operations_;
  JsonTree messages_;
  JsonTree schemas_;
};

}  // namespace

absl::StatusOr<std::string> WriteAsyncApi(const Catalogue& types) {
  AsyncApiWriter writer;
  for (const auto& [name, type] : types) {
    if (type.customer_visible() && !type.archived())
      RETURN_IF_ERROR(Annotate(name, writer.Add(type)));
  }
  return writer.Finish();
}

}  // namespace postern::cli
