#include "libs/common/domain/scripts/schema.h"

#include "libs/common/platform/json/json.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::scripts {
namespace {

constexpr size_t kSchemaBytes = 64 << 10;
constexpr size_t kPartBytes = 200;

std::string Shown(std::string_view text) {
  return IsUtf8(text) ? Abridge(text, kPartBytes) : Printable(text, kPartBytes);
}

}  // namespace

absl::Status CheckSchema(const sandbox::Call& call, const std::string& schema) {
  RETURN_IF_ERROR(CheckText("schema", schema, kSchemaBytes));
  RETURN_IF_ERROR(Annotate("schema", json::Check(schema)));
  absl::Status status = call({"check_schema", schema}).status();
  if (status.ok()) return status;
  return {status.code(), "schema: " + Shown(Message(status))};
}

absl::StatusOr<std::string> FindViolation(const sandbox::Call& call,
                                          const std::string& schema,
                                          std::string_view payload,
                                          std::span<const std::string> redact) {
  absl::StatusOr<sandbox::Frames> reply =
      call({"validate", schema, std::string(payload)});
  if (absl::IsInvalidArgument(reply.status()))
    return "it could not be checked: " + Shown(Message(reply.status()));
  RETURN_IF_ERROR(reply.status());
  if (reply->empty()) return "";

  reply->resize(4);
  std::string& pointer = reply->at(0);
  std::string& property = reply->at(3);
  for (const std::string& hidden : redact) {
    if (!(pointer + "/").starts_with(hidden + "/")) continue;
    pointer = hidden;
    property.clear();
  }
  return fmt::format("{}: {}: {}{}",
                     pointer.empty() ? "(root)" : Shown(pointer),
                     Shown(reply->at(1)), Shown(reply->at(2)),
                     property.empty() ? "" : " (" + Shown(property) + ")");
}

}  // namespace postern::scripts
