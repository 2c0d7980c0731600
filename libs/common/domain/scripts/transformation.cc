#include "libs/common/domain/scripts/transformation.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <utility>

#include "libs/common/domain/guard/url.h"
#include "libs/common/domain/kinds/kinds.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/json/message.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "postern/v1/endpoint_service.pb.h"

namespace postern::scripts {
namespace {

using internal::v1::EndpointSecrets;
using internal::v1::Transformed;
using Changes = v1::TransformationPreview;

constexpr size_t kCodeBytes = 32 << 10;

// A result is stored, so a small event must not become a large one.
size_t LargestResult(size_t payload_bytes) {
  return std::min<size_t>((64 << 10) + 4 * payload_bytes, 1 << 20);
}

// The host's secrets were meant for the URL that the host saw.
bool PathIsFixed(const EndpointSecrets& secrets) {
  return secrets.transformation_by_portal() &&
         (!secrets.credentials().empty() ||
          (!secrets.headers().empty() && !secrets.headers_by_portal()));
}

absl::Status SetUrl(const v1::Endpoint& endpoint,
                    const EndpointSecrets& secrets, const std::string& text,
                    Transformed& made) {
  ASSIGN_OR_RETURN(const guard::Url url,
                   Annotate("url", guard::Url::Parse(text)));
  if (url.text == endpoint.url()) return absl::OkStatus();
  if (guard::OriginOf(url.text) != guard::OriginOf(endpoint.url()))
    return Invalid("url: only its path and query can change, not its origin");
  if (PathIsFixed(secrets))
    return Invalid(
        "url: a portal's code cannot change the path of an endpoint that has "
        "credentials, or headers that the host set");
  made.set_url(url.text);
  made.set_endpoint_url(endpoint.url());
  return absl::OkStatus();
}

absl::Status CheckHeaders(const kinds::Kind& kind, const v1::Endpoint& endpoint,
                          const EndpointSecrets& secrets,
                          const Changes& changes) {
  for (const auto& added : changes.headers()) {
    if (std::ranges::any_of(secrets.headers(), [&](const auto& own) {
          return absl::EqualsIgnoreCase(own.first, added.first);
        }))
      return Invalid("headers: \"{}\" is one of the endpoint's own",
                     added.first);
  }
  EndpointSecrets with_added;
  *with_added.mutable_current() = secrets.current();
  *with_added.mutable_headers() = changes.headers();
  return kind.check_headers(endpoint, with_added);
}

absl::Status Apply(const v1::Endpoint& endpoint, const EndpointSecrets& secrets,
                   const Changes& changes, Transformed& made) {
  const kinds::Kind& kind = kinds::Of(endpoint.kind());
  if (kind.check_headers == nullptr)
    return Invalid("for {} it can change only the payload", kind.noun);
  const std::string method = absl::AsciiStrToUpper(changes.method());
  if (method == "PUT" || method == "PATCH") {
    made.set_method(method);
  } else if (!method.empty() && method != "POST") {
    return Invalid("method: must be POST, PUT or PATCH");
  }
  if (!changes.url().empty())
    RETURN_IF_ERROR(SetUrl(endpoint, secrets, changes.url(), made));
  if (!changes.headers().empty())
    RETURN_IF_ERROR(CheckHeaders(kind, endpoint, secrets, changes));
  *made.mutable_headers() = changes.headers();
  return absl::OkStatus();
}

absl::StatusOr<std::optional<Transformed>> Run(const sandbox::Call& call,
                                               const v1::Endpoint& endpoint,
                                               const EndpointSecrets& secrets,
                                               const Sample& sample) {
  ASSIGN_OR_RETURN(sandbox::Frames reply,
                   call({"transform", sample.redacted ? "" : sample.state_key,
                         endpoint.transformation(), std::string(sample.type),
                         endpoint.url(), std::string(sample.payload)}));
  if (reply.size() != 2) return Invalid("its result is not a webhook");
  Transformed made;
  if (reply[1] != "{}") {
    Changes changes;
    RETURN_IF_ERROR(json::ReadMessage(reply[1], changes));
    if (changes.cancel()) return std::nullopt;
    RETURN_IF_ERROR(Apply(endpoint, secrets, changes, made));
  }
  if (const size_t most = LargestResult(sample.payload.size());
      reply[0].size() > most)
    return Invalid("its result is {} bytes, over the limit of {}",
                   reply[0].size(), most);
  RETURN_IF_ERROR(Annotate("payload", json::Check(reply[0])));
  made.set_payload(std::move(reply[0]));
  return made;
}

// What the code throws may be any bytes.
absl::Status Blame(const absl::Status& status) {
  if (status.ok()) return status;
  const std::string_view cause = Message(status);
  return {status.code(),
          "transformation: " +
              (IsUtf8(cause) ? Abridge(cause, 400) : Printable(cause, 400))};
}

}  // namespace

absl::Status CheckTransformation(const sandbox::Call& call,
                                 const std::string& code) {
  RETURN_IF_ERROR(CheckText("transformation", code, kCodeBytes));
  return Blame(call({"compile", code}).status());
}

absl::StatusOr<std::optional<Transformed>> Transform(
    const sandbox::Call& call, const v1::Endpoint& endpoint,
    const EndpointSecrets& secrets, const Sample& sample) {
  auto made = Run(call, endpoint, secrets, sample);
  if (made.ok()) return made;
  if (sample.redacted && absl::IsInvalidArgument(made.status()))
    return Blame(Invalid(
        "it failed; the cause is withheld, since the event has fields to "
        "redact"));
  return Blame(made.status());
}

}  // namespace postern::scripts
