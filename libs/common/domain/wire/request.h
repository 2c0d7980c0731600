#pragma once

#include <absl/time/time.h>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/domain/ids.h"
#include "libs/common/domain/wire/signer.h"
#include "postern/internal/v1/secrets.pb.h"
#include "postern/internal/v1/transformed.pb.h"
#include "postern/v1/endpoint.pb.h"

namespace postern::wire {

// All that a delivery's id and body are made from. None of it changes between
// attempts.
struct Webhook {
  DeliveryId id;
  int64_t sequence = 0;
  bool bare_payload = false;
  bool event_id_as_id = false;
  std::string_view type;
  std::string_view tenant;  // This and the next three are empty if absent.
  std::string_view idempotency_key;
  std::string_view ordering_key;
  std::string_view traceparent;
  std::string_view payload;
  // Null unless a transformation made the payload.
  const internal::v1::Transformed* transformed = nullptr;

  // Takes on what a transformation made of it, which must outlive it.
  void Become(const internal::v1::Transformed& made) {
    transformed = &made;
    payload = made.payload();
    bare_payload = true;
  }
};

// The body of its requests, as RequestWriter describes it.
std::string BodyOf(const Webhook& webhook);

// Encodes text from an event reversibly, so that it cannot end a header and
// inject another.
std::string PercentEncode(std::string_view text);

inline constexpr std::string_view kJsonType = "application/json";

struct WireRequest {
  std::vector<std::string> headers;  // Each is "name: value".
  std::string body;
};

// Renders and signs one endpoint's requests as of `now`. It prepares the keys
// once, so keep it for a batch. Not thread-safe.
//
// Unless the payload goes bare, the body is these bytes, on one line:
//
//   {"type":"invoice.paid","timestamp":"2026-01-02T03:04:05.000006Z",
//    "event_id":"evt_…","delivery_id":"dlv_…","sequence":7,
//    "tenant":"acme" or null,"data":<the payload>}
//
// A custom User-Agent or Content-Type header replaces Postern's own, and so
// does a transformation's.
class RequestWriter {
 public:
  // The arguments must have passed CheckWireProfile. They are not kept.
  RequestWriter(const v1::WireProfile& profile,
                const internal::v1::EndpointSecrets& secrets, absl::Time now,
                std::string_view media_type = kJsonType);

  WireRequest Write(const Webhook& webhook);

 private:
  void AddTransformed(const internal::v1::Transformed& made,
                      std::vector<std::string>& headers) const;

  std::string timestamp_;
  Signer signer_;
  // Postern's own Content-Type and User-Agent.
  std::array<std::string, 2> default_headers_;
  std::vector<std::string> fixed_headers_;

  // The names of headers that vary by delivery. Empty if not sent.
  std::string id_header_;
  std::string type_header_;
  std::string event_id_header_;
  std::string idempotency_key_header_;
};

}  // namespace postern::wire
