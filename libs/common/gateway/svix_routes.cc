#include "libs/common/gateway/svix_routes.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "libs/common/domain/svix/json.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "postern/svix/application.pb.h"
#include "postern/svix/event_type.pb.h"
#include "postern/svix/history.pb.h"

namespace postern::gateway {
namespace {

namespace pb = google::protobuf;
using Segments = std::vector<std::string>;

constexpr size_t kParameterBytes = 256;

struct Pattern {
  const pb::MethodDescriptor* rpc;
  std::string method;
  Segments segments;
};

Segments SegmentsOf(std::string_view path) {
  if (path.ends_with('/')) path.remove_suffix(1);
  return absl::StrSplit(ToAbsl(path), '/');
}

std::vector<Pattern> ReadPatterns() {
  std::vector<Pattern> patterns;
  for (const pb::Descriptor* resource :
       {svix::Application::descriptor(), svix::Attempt::descriptor(),
        svix::Endpoint::descriptor(), svix::EventType::descriptor(),
        svix::Message::descriptor()}) {
    const pb::ServiceDescriptor& service = *resource->file()->service(0);
    for (int i = 0; i < service.method_count(); ++i) {
      const pb::MethodDescriptor* rpc = service.method(i);
      for (const std::string& at :
           rpc->options().GetExtension(svix::route).at()) {
        const std::pair<std::string, std::string> halves =
            absl::StrSplit(at, " /");
        patterns.push_back({rpc, halves.first, SegmentsOf(halves.second)});
      }
    }
  }
  return patterns;
}

std::optional<Route> Match(const Pattern& pattern, const Segments& path) {
  const auto fits = [](const std::string& wanted, const std::string& given) {
    return wanted.starts_with('{') ? !given.empty() : wanted == given;
  };
  if (!std::ranges::equal(pattern.segments, path, fits)) return std::nullopt;
  Route route{pattern.rpc};
  for (size_t i = 0; const std::string& wanted : pattern.segments) {
    if (wanted.starts_with('{'))
      route.parameters[wanted.substr(1, wanted.size() - 2)] =
          http::Unescape(path[i]);
    ++i;
  }
  return route;
}

absl::Status SetParameter(const std::string& name, const std::string& value,
                          pb::Message& message) {
  const pb::FieldDescriptor* field =
      message.GetDescriptor()->FindFieldByName(name);
  if (field == nullptr && value == "false") return absl::OkStatus();
  if (field == nullptr || name == "body" || name == "given")
    return Invalid("{}: Postern does not take this parameter", Printable(name));
  if (!IsUtf8(value)) return Invalid("{}: is not UTF-8", name);
  // A list has its items between commas.
  Segments items{value};
  if (field->is_repeated())
    items = absl::StrSplit(value, ',', absl::SkipEmpty());
  for (const std::string& item : items) {
    RETURN_IF_ERROR(CheckText(name, item, kParameterBytes));
    const absl::Status read = svix::ReadRequest(
        json::Object().Json(name, json::Quote(item)).Close(), message);
    if (!read.ok()) return absl::UnknownError(read.message());
  }
  return absl::OkStatus();
}

// In a change, null clears a field. It must not pass for false.
bool MayBeNull(const pb::FieldDescriptor& field) {
  return field.options().GetExtension(svix::nullable) ||
         field.name() == "metadata" ||
         field.options().GetExtension(svix::use) != svix::USE_UNSPECIFIED;
}

absl::Status ReadBody(std::string_view body, pb::Message& message) {
  if (body.empty()) return absl::OkStatus();
  const pb::Reflection& access = *message.GetReflection();
  const pb::FieldDescriptor* field =
      message.GetDescriptor()->FindFieldByName("body");
  svix::Nothing nothing;
  RETURN_IF_ERROR(svix::ReadRequest(
      body,
      field == nullptr ? nothing : *access.MutableMessage(&message, field)));

  const pb::FieldDescriptor* given =
      message.GetDescriptor()->FindFieldByName("given");
  if (given == nullptr) return absl::OkStatus();
  return json::ForEach(
      body, [&](const std::string& name, std::string_view value) {
        const pb::Descriptor& type = *field->message_type();
        const pb::FieldDescriptor* member = type.FindFieldByCamelcaseName(name);
        if (member == nullptr) member = type.FindFieldByName(name);
        if (member == nullptr) return absl::OkStatus();
        if (value == "null" && !MayBeNull(*member))
          return Invalid("{}: cannot be null", name);
        access.AddString(&message, given, member->name());
        return absl::OkStatus();
      });
}

}  // namespace

std::optional<Route> RouteAt(std::string_view method, std::string_view path) {
  static const std::vector<Pattern> kPatterns = ReadPatterns();
  const Segments segments = SegmentsOf(path);
  for (const Pattern& pattern : kPatterns) {
    if (pattern.method != method) continue;
    if (std::optional<Route> route = Match(pattern, segments)) return route;
  }
  return std::nullopt;
}

absl::Status ReadRoute(const Route& route, const http::Request& request,
                       pb::Message& message) {
  for (const auto& [name, value] : request.Parameters()) {
    // A list may also come as name[] or name[0].
    const std::string field = name.substr(0, name.find('['));
    if (route.parameters.contains(field))
      return Invalid("{}: is in the path already", field);
    RETURN_IF_ERROR(SetParameter(field, value, message));
  }
  for (const auto& [name, value] : route.parameters)
    RETURN_IF_ERROR(SetParameter(name, value, message));
  return ReadBody(Trim(request.body), message);
}

}  // namespace postern::gateway
