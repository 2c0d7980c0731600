#include "services/admin/recovery/job.h"

#include <absl/strings/escaping.h>

#include <algorithm>
#include <optional>

#include "libs/common/domain/audit/format.h"
#include "libs/common/platform/crypto/hash.h"
#include "libs/common/platform/proto_json.h"
#include "libs/common/store/endpoints/search.h"
#include "services/admin/history/scan.h"

namespace postern::admin {
namespace {

// Each costs a step a query or two, even if it has nothing to give.
constexpr int kStepEndpoints = 200;

constexpr size_t kDigestBytes = 6;

}  // namespace

absl::StatusOr<Job> Job::Open(const std::string& token,
                              const std::string& request, const Period& period,
                              absl::Time now) {
  const std::string digest = crypto::Sha256(request).substr(0, kDigestBytes);
  Job job;
  internal::v1::Job& state = job.state_;
  if (token.empty()) {
    state.set_request_digest(digest);
    state.set_started_at(absl::ToUnixMicros(now));
    state.set_since(
        absl::ToUnixMicros(std::max(period.since, absl::UnixEpoch())));
    state.set_until(absl::ToUnixMicros(std::min(period.until, now)));
    return job;
  }
  std::string bytes;
  if (!absl::WebSafeBase64Unescape(token, &bytes) ||
      !state.ParseFromString(bytes) || state.request_digest() != digest) {
    return Invalid(
        "resume_token: is not from this request; repeat the request that gave "
        "it, unchanged");
  }
  return job;
}

absl::Time Job::started_at() const {
  return absl::FromUnixMicros(state_.started_at());
}

Period Job::period() const {
  return {absl::FromUnixMicros(state_.since()),
          absl::FromUnixMicros(state_.until())};
}

absl::StatusOr<std::vector<Position>> Job::NextEvents(db::Transaction& tx,
                                                      const Filter& filter,
                                                      Order order) {
  std::optional<Position> after;
  if (const auto last = EventId::FromBytes(state_.event_id()); last.ok())
    after = Position{*last};
  ASSIGN_OR_RETURN(std::vector<Position> positions,
                   WalkEvents(tx, filter, order, after, kStepRows));
  state_.set_events_done(std::ssize(positions) < kStepRows);
  state_.set_event_id(
      events_done() ? "" : std::string(positions.back().event.view()));
  return positions;
}

absl::StatusOr<std::vector<EndpointId>> Job::NextEndpoints(
    db::Transaction& tx, const std::string& environment,
    const std::vector<std::string>& tenant_keys) {
  ASSIGN_OR_RETURN(const std::vector<Bookmark> listed,
                   ListEndpoints(tx, environment, tenant_keys));
  std::vector<EndpointId> endpoints;
  for (const Bookmark& endpoint : listed) {
    MoveTo(endpoint);
    if (std::ssize(endpoints) == kStepEndpoints) return endpoints;
    endpoints.push_back(endpoint.id);
  }
  End();
  return endpoints;
}

absl::StatusOr<std::vector<Position>> Job::NextDeliveries(db::Transaction& tx,
                                                          const Filter& filter,
                                                          Order order) {
  std::vector<Bookmark> endpoints{{absl::UnixEpoch(), filter.endpoint}};
  if (filter.endpoint == 0) {
    ASSIGN_OR_RETURN(endpoints,
                     ListEndpoints(tx, filter.environment,
                                   filter.tenant.empty()
                                       ? std::vector<std::string>()
                                       : filter.AudienceOf(filter.tenant)));
  }
  std::vector<Position> positions;
  for (int walked = 0; const Bookmark& endpoint : endpoints) {
    MoveTo(endpoint);
    if (walked++ == kStepEndpoints) return positions;
    ASSIGN_OR_RETURN(
        const std::vector<Position> more,
        WalkEndpoint(tx, filter, endpoint.id, order, state_.sequence(),
                     kStepRows - static_cast<int>(positions.size())));
    positions.insert(positions.end(), more.begin(), more.end());
    if (std::ssize(positions) == kStepRows) {
      state_.set_sequence(positions.back().sequence);
      return positions;
    }
  }
  End();
  return positions;
}

std::string Job::ToToken() const {
  return ended_ ? "" : absl::WebSafeBase64Escape(state_.SerializeAsString());
}

// It starts at the endpoint that the job has reached, and gives one more than a
// step takes.
absl::StatusOr<std::vector<Bookmark>> Job::ListEndpoints(
    db::Transaction& tx, const std::string& environment,
    const std::vector<std::string>& tenant_keys) const {
  return endpoints::Walk(tx, environment, tenant_keys,
                         {absl::FromUnixMicros(state_.endpoint_created_at()),
                          state_.endpoint_id()},
                         kStepEndpoints + 1);
}

void Job::MoveTo(const Bookmark& endpoint) {
  if (endpoint.id != state_.endpoint_id()) state_.clear_sequence();
  state_.set_endpoint_id(endpoint.id);
  state_.set_endpoint_created_at(absl::ToUnixMicros(endpoint.time));
}

bool HasExpired(const Call& call, const event_log::StoredEvent& event,
                absl::Time now) {
  const absl::Duration age = call.settings.max_delivery_age;
  const bool bounded = event.redacted && age > absl::ZeroDuration() &&
                       access::IsConfined(call.caller);
  return event.expires_at <= now ||
         (bounded && std::max(event.id.time(), event.deliver_at) + age <= now);
}

Change StepChange(std::string_view action, const Filter& filter, const Job& job,
                  const google::protobuf::Message& request,
                  const google::protobuf::Message& response) {
  const auto text = [](absl::Time time) {
    return absl::FormatTime(time, absl::UTCTimeZone());
  };
  return {
      action, audit::ScopeOf(filter.tenant),
      filter.endpoint == 0 ? "" : FormatId(kEndpointPrefix, filter.endpoint),
      fmt::format(R"({{"request":{},"since":"{}","until":"{}","result":{}}})",
                  ToJson(request), text(job.period().since),
                  text(job.period().until), ToJson(response))};
}

}  // namespace postern::admin
