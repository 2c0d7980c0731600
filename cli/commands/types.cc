#include <absl/status/status.h>
#include <absl/strings/str_join.h>

#include <cstdint>
#include <string>
#include <vector>

#include "cli/calls.h"
#include "cli/commands/commands.h"
#include "cli/commands/rpc.h"
#include "cli/input.h"
#include "cli/terminal.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "postern/v1/catalog.pb.h"

namespace postern::cli {
namespace {

using Page = v1::ListTypesResponse;

constexpr size_t kMaxExampleFileBytes = 17 << 10;
constexpr Parameter kName{"NAME", "", "name",
                          "The type, such as invoice.paid."};

std::string Consumers(const v1::TypeUse& use) {
  const int64_t more = use.consumer_count() - use.consumers_size();
  if (more > 0)
    return fmt::format("{} and {} more", absl::StrJoin(use.consumers(), ","),
                       more);
  return use.consumers().empty() ? "-" : absl::StrJoin(use.consumers(), ",");
}

std::string Note(const v1::EventType& type) {
  if (type.use().unconsumed())
    return "UNCONSUMED: give it an endpoint, or a --no-consumer-reason";
  if (type.use().consumer_count() == 0 && !type.no_consumer_reason().empty())
    return Escape(type.no_consumer_reason());
  return "-";
}

std::string Overview(const google::protobuf::Message& message) {
  const auto& page = dynamic_cast<const Page&>(message);
  std::vector<Line> lines{
      {"NAME", "CATALOGUED", "FOR CUSTOMERS", "EVENTS", "CONSUMERS", "NOTE"}};
  for (const v1::EventType& type : page.types()) {
    lines.push_back({Escape(type.name()), type.use().catalogued() ? "yes" : "-",
                     type.customer_visible() ? "yes" : "-",
                     std::to_string(type.use().events()),
                     Escape(Consumers(type.use())), Note(type)});
  }
  return Align(lines) + (page.refuse_unknown_types()
                             ? "\nTypes that are not catalogued are refused.\n"
                             : "");
}

// Fetches every page, so that a flagged type on a later page is not missed.
absl::Status ListAll(const Client& client, v1::ListTypesRequest& request,
                     Page& all) {
  request.set_with_use(true);
  return ForEachPage<Page>(client, request, [&](const Page& page) {
    all.MergeFrom(page);
    all.clear_next_page_token();
    return absl::OkStatus();
  });
}

absl::Status GetOne(const Client& client, v1::ListTypesRequest& request,
                    v1::EventType& type) {
  Page page;
  RETURN_IF_ERROR(client.Call(request, page));
  if (page.types().empty())
    return absl::NotFoundError("the catalogue has no type " + request.name());
  type = page.types(0);
  return absl::OkStatus();
}

absl::Status FinishSet(const Arguments& arguments,
                       v1::SetTypeRequest& request) {
  v1::EventType& type = *request.mutable_type();
  ASSIGN_OR_RETURN(
      const std::string example,
      Annotate("--example", ReadInput(type.example(), kMaxExampleFileBytes)));
  if (!IsUtf8(example)) return Invalid("--example: is not UTF-8");
  type.set_example(std::string(Trim(example)));
  if (type.redact_size() == 1 && type.redact(0) == "none") type.clear_redact();
  if (type.search_size() == 1 && type.search(0) == "none") type.clear_search();
  type.set_schema(std::string(Trim(type.schema())));
  MaskGiven(arguments, "type.", *request.mutable_update_mask());
  return absl::OkStatus();
}

}  // namespace

Command TypeCommands() {
  const Parameters fields{
      {"NAME", "", "type.name", kName.help},
      {"--description", "TEXT", "type.description", "What it means.",
       Form::kText},
      {"--example", "JSON", "type.example",
       "A payload to show: JSON text, @FILE or -.", Form::kText},
      {"--customer-visible", "", "type.customer_visible",
       "Let portals show it, and their endpoints get it.", Form::kSwitch},
      {"--redact", "POINTER", "type.redact",
       "A field to redact in each event, or none. Repeatable; replaces the "
       "list.",
       Form::kRepeated},
      {"--no-consumer-reason", "TEXT", "type.no_consumer_reason",
       "Why it is fine that no endpoint gets it.", Form::kText},
      {"--schema", "JSON", "type.schema",
       "A JSON Schema for its payloads: JSON text, @FILE or -.",
       Form::kDocument},
      {"--schema-mode", "MODE", "type.schema_mode",
       "What becomes of an event that does not fit: off, warn or enforce."},
      {"--search", "POINTER", "type.search",
       "A field to find its events by, or none. Repeatable; replaces the list.",
       Form::kRepeated},
      {"--create-only", "", "create_only",
       "Refuse a type that the catalogue has already.", Form::kSwitch},
      {"--group", "TEXT", "type.group", "A heading to list it under.",
       Form::kText},
      {"--deprecated", "", "type.deprecated", "Note that it is on its way out.",
       Form::kSwitch},
      {"--archived", "", "type.archived", "Stop portals from listing it.",
       Form::kSwitch}};
  return {
      .name = "types",
      .summary = "Manage the catalogue of event types.",
      .subcommands =
          {
              Rpc<v1::ListTypesRequest, Page>{
                  .name = "list",
                  .summary = "List types with their consumers, and flag those "
                             "that have none.",
                  .view = Overview,
                  .call = ListAll},
              Rpc<v1::ListTypesRequest, v1::EventType>{
                  .name = "get",
                  .summary = "Show a type.",
                  .parameters = {kName},
                  .call = GetOne},
              Rpc<v1::SetTypeRequest, v1::EventType>{
                  .name = "set",
                  .summary = "Add a type, or change what the flags name.",
                  .parameters = fields,
                  .finish = FinishSet},
              Rpc<v1::DeleteTypeRequest, v1::DeleteTypeResponse>{
                  "delete",
                  "Take a type out of the catalogue.",
                  {kName},
                  Confirmation("Deleted.")},
              Rpc<v1::ConfigureCatalogRequest, v1::ConfigureCatalogResponse>{
                  "configure",
                  "Choose whether types that are not catalogued are refused.",
                  {{"--refuse-unknown", "true|false", "refuse_unknown_types",
                    "=true makes emitting one an error, and =false ends that.",
                    Form::kSwitch, true}},
                  Confirmation("Configured.")},
              CheckTypeCommand(),
              ImportTypesCommand(),
              ExportTypesCommand(),
          },
      .examples =
          "postern types list\n"
          "postern types get invoice.paid\n"
          "postern types set invoice.paid --customer-visible --example "
          "@paid.json\n"
          "postern types set signin.code --redact /code\n"
          "postern types set invoice.paid --schema @paid.schema.json "
          "--schema-mode warn\n"
          "postern types check invoice.paid --schema @new.schema.json --since "
          "7d\n"
          "postern types check invoice.paid @paid.json\n"
          "postern types delete invoice.paid\n"
          "postern types export --output types.jsonl\n"
          "postern types export --format asyncapi\n"
          "postern types import openapi.yaml\n"
          "postern types import types.jsonl --dry-run\n"
          "postern types configure --refuse-unknown=true"};
}

}  // namespace postern::cli
