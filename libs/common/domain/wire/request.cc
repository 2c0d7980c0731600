#include "libs/common/domain/wire/request.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "libs/common/domain/wire/profile.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/text.h"

namespace postern::wire {
namespace {

// The envelope's punctuation, ids, time and sequence take less than this.
constexpr size_t kEnvelopeBytes = 256;

// The id, the traceparent, the profile's three and up to four signatures.
constexpr size_t kMaxVaryingHeaders = 9;

std::string Header(std::string_view name, std::string_view value) {
  std::string line;
  line.reserve(name.size() + 2 + value.size());
  line.append(name).append(": ").append(value);
  return line;
}

void AppendTime(std::string& out, absl::Time time) {
  const absl::TimeZone::CivilInfo utc = absl::UTCTimeZone().At(time);
  const absl::CivilSecond& civil = utc.cs;
  out += fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:06}Z", civil.year(),
                     civil.month(), civil.day(), civil.hour(), civil.minute(),
                     civil.second(), absl::ToInt64Microseconds(utc.subsecond));
}

// Bodies are rendered anew for each attempt, so this format is frozen: a change
// would alter the bytes of a retry.
std::string Envelope(const Webhook& webhook, std::string_view event_id,
                     std::string_view delivery_id) {
  std::string body;
  body.reserve(kEnvelopeBytes + webhook.type.size() + webhook.tenant.size() +
               webhook.payload.size());
  body += R"({"type":)";
  json::AppendQuoted(body, webhook.type);
  body += R"(,"timestamp":")";
  AppendTime(body, webhook.id.event.time());
  body.append(R"(","event_id":")").append(event_id);
  body.append(R"(","delivery_id":")").append(delivery_id);
  body.append(R"(","sequence":)").append(std::to_string(webhook.sequence));
  body += R"(,"tenant":)";
  if (webhook.tenant.empty()) {
    body += "null";
  } else {
    json::AppendQuoted(body, webhook.tenant);
  }
  body.append(R"(,"data":)").append(webhook.payload).append("}");
  return body;
}

}  // namespace

std::string PercentEncode(std::string_view text) {
  std::string encoded;
  encoded.reserve(text.size());
  for (const unsigned char byte : text) {
    if (absl::ascii_isgraph(byte) && byte != '%') {
      encoded += static_cast<char>(byte);
    } else {
      fmt::format_to(std::back_inserter(encoded), "%{:02X}", byte);
    }
  }
  return encoded;
}

std::string BodyOf(const Webhook& webhook) {
  if (webhook.bare_payload) return std::string(webhook.payload);
  return Envelope(webhook, webhook.id.event.ToString(), webhook.id.ToString());
}

RequestWriter::RequestWriter(const v1::WireProfile& profile,
                             const internal::v1::EndpointSecrets& secrets,
                             absl::Time now, std::string_view media_type)
    : timestamp_(std::to_string(absl::ToUnixSeconds(now))),
      signer_(profile, secrets, now),
      default_headers_{Header("content-type", media_type),
                       "user-agent: Postern"},
      fixed_headers_{Header(StandardHeader(profile, "timestamp"), timestamp_)},
      id_header_(StandardHeader(profile, "id")),
      type_header_(profile.type_header()),
      event_id_header_(profile.event_id_header()),
      idempotency_key_header_(profile.idempotency_key_header()) {
  bool has_content_type = false;
  bool has_user_agent = false;
  for (const auto& [name, value] : secrets.headers()) {
    fixed_headers_.push_back(Header(name, Trim(value)));
    has_content_type |= absl::EqualsIgnoreCase(name, "content-type");
    has_user_agent |= absl::EqualsIgnoreCase(name, "user-agent");
  }
  if (!has_content_type)
    fixed_headers_.insert(fixed_headers_.begin(), default_headers_[0]);
  if (!has_user_agent) fixed_headers_.push_back(default_headers_[1]);
}

WireRequest RequestWriter::Write(const Webhook& webhook) {
  const std::string event_id = webhook.id.event.ToString();
  const std::string delivery_id = webhook.id.ToString();
  const std::string& id = webhook.event_id_as_id ? event_id : delivery_id;

  WireRequest request;
  request.body = webhook.bare_payload
                     ? std::string(webhook.payload)
                     : Envelope(webhook, event_id, delivery_id);

  std::vector<std::string>& headers = request.headers;
  headers.reserve(fixed_headers_.size() + kMaxVaryingHeaders);
  headers.assign(fixed_headers_.begin(), fixed_headers_.end());
  headers.push_back(Header(id_header_, id));
  signer_.Sign({id, timestamp_, request.body}, headers);

  const auto add = [&](std::string_view name, std::string_view text) {
    if (name.empty() || text.empty()) return;
    headers.push_back(Header(name, PercentEncode(text)));
  };
  add(type_header_, webhook.type);
  add(event_id_header_, event_id);
  add(idempotency_key_header_, webhook.idempotency_key);
  add("traceparent", webhook.traceparent);
  if (webhook.transformed != nullptr)
    AddTransformed(*webhook.transformed, headers);
  return request;
}

// The endpoint may have come to write one of these itself since the code ran,
// and then its own stands.
void RequestWriter::AddTransformed(const internal::v1::Transformed& made,
                                   std::vector<std::string>& headers) const {
  for (const auto& [name, value] : made.headers()) {
    const auto present =
        std::ranges::find_if(headers, [&](const std::string& header) {
          return absl::StartsWithIgnoreCase(header, name + ":");
        });
    if (present == headers.end()) {
      headers.push_back(Header(name, Trim(value)));
    } else if (std::ranges::count(default_headers_, *present) > 0) {
      *present = Header(name, Trim(value));
    }
  }
}

}  // namespace postern::wire
