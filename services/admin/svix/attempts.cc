#include "libs/common/store/deliveries/attempts.h"

#include <absl/strings/escaping.h>

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "libs/common/domain/access/redact.h"
#include "libs/common/domain/audit/format.h"
#include "libs/common/domain/svix/convert.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/deliveries/deliveries.h"
#include "services/admin/history/scan.h"
#include "services/admin/history/urls.h"
#include "services/admin/svix/attempt_ids.h"
#include "services/admin/svix/handlers.h"
#include "services/admin/svix/lookup.h"
#include "services/admin/svix/pager.h"
#include "services/admin/svix/selection.h"

namespace postern::admin {
namespace {

using deliveries::AttemptSummary;
using deliveries::StoredDelivery;
using AttemptPager = Pager<svix::AttemptPage>;

// No index has attempts by time. This covers the retries of Svix's schedule.
constexpr absl::Duration kLookBack = absl::Hours(48);

SvixStatus OutcomeOf(bool failed) {
  return failed ? SvixStatus::kFail : SvixStatus::kSuccess;
}

std::string ResponseOf(const v1::Attempt& attempt) {
  if (attempt.status_code() == 0 && attempt.response().empty())
    return attempt.error();
  return IsUtf8(attempt.response()) ? attempt.response()
                                    : absl::Base64Escape(attempt.response());
}

absl::Status NoSuchAttempt() {
  return absl::NotFoundError("the message has no such attempt");
}

absl::StatusOr<svix::Attempt> ShowAttempt(const AppView& app,
                                          const StoredDelivery& delivery,
                                          int number, bool with_content) {
  ASSIGN_OR_RETURN(const std::vector<v1::Attempt> found,
                   deliveries::ReadAttempts(app.tx, delivery, number, 1));
  if (found.empty()) return NoSuchAttempt();
  v1::Delivery redacted;
  v1::Attempt& attempt = *redacted.add_attempts() = found.front();
  access::Redact(app.call.caller, delivery.endpoint_resource(), redacted);
  ASSIGN_OR_RETURN(const endpoints::Record endpoint,
                   app.ReadEndpoint(delivery.endpoint));
  ASSIGN_OR_RETURN(const UrlHistory urls,
                   UrlHistory::Read(app.tx, app.call, endpoint));

  svix::Attempt shown;
  shown.set_id(FormatAttemptId({FromProto(attempt.started_at()),
                                delivery.endpoint, delivery.sequence, number}));
  shown.set_msg_id(delivery.event.ToString());
  shown.set_endpoint_id(svix::FromEndpoint(endpoint.endpoint).id());
  shown.set_url(urls.UrlOf(attempt));
  shown.set_response(with_content ? ResponseOf(attempt) : "{}");
  shown.set_response_status_code(attempt.status_code());
  shown.set_response_duration_ms(
      absl::ToInt64Milliseconds(FromProto(attempt.duration())));
  ShowStatus(OutcomeOf(!attempt.error().empty()), shown);
  *shown.mutable_timestamp() = attempt.started_at();
  return shown;
}

// One request for a list of attempts.
class AttemptSearch {
 public:
  static absl::StatusOr<AttemptSearch> For(const auto& request) {
    ASSIGN_OR_RETURN(SvixSelection selection, SvixSelection::Of(request));
    ASSIGN_OR_RETURN(AttemptPager pager,
                     AttemptPager::For(request, Order::kNewestFirst));
    if (!pager.after().empty() && !ParseAttemptId(pager.after()))
      return BadIterator();
    AttemptSearch search(std::move(selection), std::move(pager));
    const int hundreds = request.status_code_class();
    if (hundreds < 0 || hundreds > 500 || hundreds % 100 != 0)
      return absl::UnknownError(
          "status_code_class: must be 0, 100, 200, 300, 400 or 500");
    if (request.has_status_code_class()) search.class_ = hundreds / 100;
    search.with_content_ = svix::WantsContent(request);
    if constexpr (requires { request.with_msg(); })
      search.with_message_ = request.with_msg();
    return search;
  }

  // By time. Zero means any endpoint.
  absl::StatusOr<svix::AttemptPage> OfMessage(const AppView& app,
                                              const EventId& event,
                                              EndpointId endpoint) {
    return pager_.Fill([&](int /*limit*/) -> absl::StatusOr<bool> {
      ASSIGN_OR_RETURN(auto found, app.DeliveriesOf(event));
      std::erase_if(found, [&](const StoredDelivery& delivery) {
        return endpoint != 0 && delivery.endpoint != endpoint;
      });
      ASSIGN_OR_RETURN(std::vector<AttemptSummary> attempts, Find(app, found));
      pager_.Arrange(attempts, FormatAttemptId);
      RETURN_IF_ERROR(Offer(app, attempts));
      return false;
    });
  }

  // By delivery, and then by number.
  absl::StatusOr<svix::AttemptPage> OfEndpoint(AppView& app,
                                               EndpointId endpoint) {
    app.filter.Within(
        {selection_.period.since - kLookBack, selection_.period.until});
    return pager_.Fill(
        [&](int limit) { return ScanEndpoint(app, endpoint, limit); });
  }

 private:
  AttemptSearch(SvixSelection selection, AttemptPager pager)
      : selection_(std::move(selection)), pager_(std::move(pager)) {}

  absl::StatusOr<bool> ScanEndpoint(const AppView& app, EndpointId endpoint,
                                    int limit) {
    const int step = pager_.order() == Order::kOldestFirst ? 1 : -1;
    const auto place = [&](const AttemptSummary& attempt) {
      return std::pair(step * attempt.sequence, step * attempt.number);
    };
    // The delivery that the last page ended in may have more attempts.
    const std::optional<AttemptSummary> after = ParseAttemptId(pager_.after());
    ASSIGN_OR_RETURN(const std::vector<Position> positions,
                     WalkEndpoint(app.tx, app.filter, endpoint, pager_.order(),
                                  after ? after->sequence - step : 0, limit));
    ASSIGN_OR_RETURN(const auto found, app.MatchDeliveries(positions));
    ASSIGN_OR_RETURN(std::vector<AttemptSummary> attempts, Find(app, found));
    std::erase_if(attempts, [&](const AttemptSummary& attempt) {
      return after && place(attempt) <= place(*after);
    });
    std::ranges::sort(attempts, {}, place);
    RETURN_IF_ERROR(Offer(app, attempts));
    if (std::ssize(positions) < limit) return false;
    pager_.Pass(
        FormatAttemptId({absl::UnixEpoch(), endpoint, positions.back().sequence,
                         step > 0 ? std::numeric_limits<int>::max() : 0}));
    return true;
  }

  // The attempts at some deliveries that pass the filters.
  absl::StatusOr<std::vector<AttemptSummary>> Find(
      const AppView& app, std::span<const StoredDelivery> found) {
    ASSIGN_OR_RETURN(events_, selection_.EventsOf(app, found));
    deliveries_.clear();
    std::vector<Position> tried;
    for (const StoredDelivery& delivery : found) {
      if (delivery.attempts == 0 || !events_.contains(delivery.event)) continue;
      deliveries_.emplace(std::pair(delivery.endpoint, delivery.sequence),
                          delivery);
      tried.push_back(delivery.where());
    }
    ASSIGN_OR_RETURN(auto attempts, deliveries::FindAttempts(app.tx, tried));
    std::erase_if(attempts, [&](const AttemptSummary& attempt) {
      return attempt.started_at < selection_.period.since ||
             attempt.started_at >= selection_.period.until ||
             !selection_.Passes(OutcomeOf(attempt.failed)) ||
             (class_ && *class_ != attempt.status_code / 100);
    });
    return attempts;
  }

  absl::Status Offer(const AppView& app,
                     std::span<const AttemptSummary> attempts) {
    for (const AttemptSummary& attempt : attempts) {
      const StoredDelivery& delivery =
          deliveries_.at({attempt.endpoint, attempt.sequence});
      RETURN_IF_ERROR(pager_.Offer(
          FormatAttemptId(attempt), [&]() -> absl::StatusOr<svix::Attempt> {
            ASSIGN_OR_RETURN(
                svix::Attempt shown,
                ShowAttempt(app, delivery, attempt.number, with_content_));
            if (with_message_) {
              ASSIGN_OR_RETURN(
                  *shown.mutable_msg(),
                  ShowMessage(app, events_.at(delivery.event), with_content_));
            }
            return shown;
          }));
    }
    return absl::OkStatus();
  }

  SvixSelection selection_;
  AttemptPager pager_;
  // The first digit of a status code.
  std::optional<int> class_;
  bool with_content_ = false;
  bool with_message_ = false;

  // What Find has last read.
  std::map<EventId, event_log::StoredEvent> events_;
  std::map<std::pair<EndpointId, int64_t>, StoredDelivery> deliveries_;
};

struct NamedAttempt {
  StoredDelivery delivery;
  int number = 0;
  svix::Attempt shown;
};

absl::StatusOr<NamedAttempt> FindAttempt(const AppView& app,
                                         const auto& request) {
  ASSIGN_OR_RETURN(const event_log::StoredEvent event,
                   app.FindMessage(request.msg_id()));
  const std::optional<AttemptSummary> named =
      ParseAttemptId(request.attempt_id());
  if (!named) return NoSuchAttempt();
  ASSIGN_OR_RETURN(const auto found,
                   app.MatchDeliveries(std::array{
                       Position{event.id, named->endpoint, named->sequence}}));
  if (found.empty() || found.front().event != event.id) return NoSuchAttempt();
  ASSIGN_OR_RETURN(
      svix::Attempt shown,
      ShowAttempt(app, found.front(), named->number, /*with_content=*/true));
  if (shown.id() != request.attempt_id()) return NoSuchAttempt();
  return NamedAttempt{found.front(), named->number, std::move(shown)};
}

}  // namespace

absl::StatusOr<svix::AttemptPage> SvixListMessageAttempts(
    const Call& call, const svix::ListMessageAttemptsRequest& request) {
  ASSIGN_OR_RETURN(AttemptSearch search, AttemptSearch::For(request));
  return InApplication(
      call, request,
      [&](const AppView& app) -> absl::StatusOr<svix::AttemptPage> {
        ASSIGN_OR_RETURN(const event_log::StoredEvent event,
                         app.FindMessage(request.msg_id()));
        endpoints::Record endpoint;
        if (!request.endpoint_id().empty()) {
          ASSIGN_OR_RETURN(endpoint, app.FindEndpoint(request.endpoint_id()));
        }
        return search.OfMessage(app, event.id, endpoint.id);
      });
}

absl::StatusOr<svix::AttemptPage> SvixListEndpointAttempts(
    const Call& call, const svix::ListEndpointAttemptsRequest& request) {
  ASSIGN_OR_RETURN(AttemptSearch search, AttemptSearch::For(request));
  return InApplication(
      call, request, [&](AppView& app) -> absl::StatusOr<svix::AttemptPage> {
        ASSIGN_OR_RETURN(const endpoints::Record endpoint,
                         app.FindEndpoint(request.endpoint_id()));
        return search.OfEndpoint(app, endpoint.id);
      });
}

absl::StatusOr<svix::Attempt> SvixGetAttempt(
    const Call& call, const svix::GetAttemptRequest& request) {
  ASSIGN_OR_RETURN(NamedAttempt attempt,
                   InApplication(call, request, [&](const AppView& app) {
                     return FindAttempt(app, request);
                   }));
  return std::move(attempt.shown);
}

absl::StatusOr<svix::Nothing> SvixDeleteAttemptContent(
    const Call& call, const svix::DeleteAttemptContentRequest& request) {
  RETURN_IF_ERROR(InApplication(call, request, [&](const AppView& app) {
    ASSIGN_OR_RETURN(const NamedAttempt attempt, FindAttempt(app, request));
    RETURN_IF_ERROR(
        deliveries::Lock(app.tx, std::array{attempt.delivery.where()}));
    RETURN_IF_ERROR(deliveries::ReplaceResponse(app.tx, attempt.delivery,
                                                attempt.number, "EXPUNGED"));
    return call.Audit(
        app.tx, {"attempt.delete_content", audit::ScopeOf(app.filter.tenant),
                 DeliveryId{attempt.delivery.event, attempt.delivery.endpoint}
                     .ToString(),
                 fmt::format(R"({{"number":{}}})", attempt.number)});
  }));
  return svix::Nothing();
}

}  // namespace postern::admin
