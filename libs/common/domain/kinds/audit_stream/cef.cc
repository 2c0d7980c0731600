#include "libs/common/domain/kinds/audit_stream/cef.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/time/time.h>
#include <fmt/format.h>

#include "libs/common/domain/guard/address.h"
#include "libs/common/domain/kinds/audit_stream/notices.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/text.h"

namespace postern::kinds::audit_stream {
namespace {

// The device's version is that of this mapping, so an upgrade changes no body.
constexpr std::string_view kCefPrefix = "CEF:0|Postern|Audit|1|";

// A header has no escape for a line break.
std::string HeaderText(std::string_view text) {
  return absl::StrReplaceAll(
      ToAbsl(text), {{"\\", "\\\\"}, {"|", "\\|"}, {"\n", " "}, {"\r", " "}});
}

std::string ExtensionText(std::string_view text) {
  return absl::StrReplaceAll(
      ToAbsl(text),
      {{"\\", "\\\\"}, {"=", "\\="}, {"\n", "\\n"}, {"\r", "\\r"}});
}

std::string Millis(const google::protobuf::Timestamp& time) {
  return std::to_string(absl::ToUnixMillis(FromProto(time)));
}

}  // namespace

std::string CefLine(const v1::AuditEntry& entry) {
  std::string line =
      fmt::format("{0}{1}|{1}|3|", kCefPrefix, HeaderText(entry.action()));
  const auto add = [&](std::string_view key, std::string_view text,
                       std::string_view label = "") {
    if (text.empty()) return;
    line += fmt::format("{}={} ", key, ExtensionText(text));
    if (!label.empty()) line += fmt::format("{}Label={} ", key, label);
  };
  // The chain's fields come first, where a parser that cuts lines keeps them.
  if (entry.sequence() != 0)
    add("cn1", std::to_string(entry.sequence()), "sequence");
  add("cs1", entry.hash(), "hash");
  add("cs2", entry.previous_hash(), "previous_hash");
  add("cs3", entry.environment(), "environment");
  add("cs4", entry.scope(), "scope");
  add("start", Millis(entry.occurred_at()));
  add("suid", entry.actor());
  add("suser", entry.actor_label());
  add("duid", entry.target());
  add("duser", entry.target_label());
  // `src` takes only IPv4, and `ip` is any text.
  const auto address = guard::Address::Parse(entry.ip());
  add(address && !address->is_v6() ? "src" : "shost", entry.ip());
  add("flexString1", entry.recorded_by(), "recorded_by");
  add("flexString2", entry.idempotency_key(), "idempotency_key");
  add("cs6", absl::StrJoin(entry.erased(), ","), "erased");
  add("cs5", entry.context(), "context");
  // Parsers drop spaces from the end of the last value, so that is not text.
  return line + "rt=" + Millis(entry.recorded_at());
}

std::optional<std::string> CheckpointInCef(std::string_view line) {
  const size_t header = line.find(kCefPrefix);
  if (header == std::string_view::npos) return std::nullopt;
  line.remove_prefix(header + kCefPrefix.size());
  if (!line.starts_with(fmt::format("{}|", kCheckpointAction))) return "";
  // No value has an equals sign that is not escaped.
  constexpr std::string_view kKey = " cs5=";
  const size_t begin = line.find(kKey);
  const size_t end = line.find(" cs5Label=", begin);
  if (end == std::string_view::npos) return std::nullopt;
  return absl::StrReplaceAll(
      ToAbsl(line.substr(0, end).substr(begin + kKey.size())),
      {{"\\\\", "\\"}, {"\\=", "="}});
}

}  // namespace postern::kinds::audit_stream
