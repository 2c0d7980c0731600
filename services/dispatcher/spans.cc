#include <absl/time/time.h>
#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <string_view>

#include "libs/common/domain/ids.h"
#include "libs/common/domain/wire/traceparent.h"
#include "libs/common/platform/crypto/hash.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/text.h"
#include "services/dispatcher/tracer.h"

namespace postern::dispatcher {
namespace {

using internal::v1::LeaseKey;

// These are OTLP's numbers.
constexpr std::string_view kInternalSpan = "1";
constexpr std::string_view kClientSpan = "3";
constexpr std::string_view kErrorStatus = "2";

std::string SpanId(const LeaseKey& key, std::string_view name) {
  return ToHex(crypto::Sha256(fmt::format("{} {} {} {}", key.endpoint_id(),
                                          key.sequence(), key.token(), name))
                   .substr(0, 8));
}

std::string Attribute(std::string_view name, std::string_view type,
                      std::string_view value) {
  return json::Object()
      .Text("key", name)
      .Json("value", json::Object().Text(type, value).Close())
      .Close();
}

json::Object Span(const wire::Traceparent& parent, const LeaseKey& key,
                  std::string_view name, absl::Time start, absl::Time end) {
  json::Object span;
  span.Text("traceId", parent.trace_id)
      .Text("spanId", SpanId(key, name))
      .Text("parentSpanId", parent.span_id)
      .Text("name", name)
      .Text("startTimeUnixNano", std::to_string(absl::ToUnixNanos(start)))
      .Text("endTimeUnixNano",
            std::to_string(absl::ToUnixNanos(std::max(start, end))));
  return span;
}

}  // namespace

LeaseKey Tracer::KeyOf(const queue::Lease& lease) const {
  LeaseKey key;
  key.set_endpoint_id(lease.key.endpoint);
  key.set_sequence(lease.key.sequence);
  key.set_token(lease.key.token);
  const std::string_view traceparent = lease.webhook.traceparent;
  if (!url_.empty() && wire::Traceparent::IfSampled(traceparent))
    key.set_traceparent(std::string(traceparent));
  return key;
}

std::string Tracer::ParentForReceiver(const LeaseKey& key) {
  const auto parent = wire::Traceparent::IfSampled(key.traceparent());
  return parent ? parent->With(SpanId(key, "postern.attempt")) : "";
}

std::string Tracer::SpansOf(const LeaseKey& key, const queue::Entry& entry,
                            const policy::Attempt& attempt) {
  const auto parent = wire::Traceparent::IfSampled(key.traceparent());
  if (!parent) return "";
  const DeliveryId id{entry.event, entry.endpoint};
  std::string attributes = fmt::format(
      "{},{},{}",
      Attribute("postern.event_id", "stringValue", id.event.ToString()),
      Attribute("postern.delivery_id", "stringValue", id.ToString()),
      Attribute("postern.endpoint_id", "stringValue",
                FormatEndpointId(id.endpoint)));

  std::string spans;
  if (entry.attempts == 0) {
    spans = Span(*parent, key, "postern.wait", id.event.time(), entry.leased_at)
                .Json("kind", kInternalSpan)
                .Json("attributes", "[" + attributes + "]")
                .Close() +
            ",";
  }
  attributes += "," + Attribute("postern.attempt", "intValue",
                                std::to_string(entry.attempts + 1));
  if (attempt.status_code != 0)
    attributes += "," + Attribute("http.response.status_code", "intValue",
                                  std::to_string(attempt.status_code));
  json::Object status;
  if (!attempt.error.empty())
    status.Json("code", kErrorStatus).Text("message", attempt.error);
  return spans + Span(*parent, key, "postern.attempt", entry.leased_at,
                      entry.leased_at + attempt.duration)
                     .Json("kind", kClientSpan)
                     .Json("attributes", "[" + attributes + "]")
                     .Json("status", status.Close())
                     .Close();
}

}  // namespace postern::dispatcher
