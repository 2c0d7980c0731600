#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/domain/access/access.h"
#include "libs/common/domain/ids.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/event_log/search.h"
#include "libs/common/store/position.h"
#include "postern/internal/v1/job.pb.h"
#include "services/admin/endpoints/endpoint_api.h"
#include "services/admin/history/filter.h"
#include "services/admin/paging.h"

namespace postern::admin {

// The most rows that one step looks at. It locks their endpoints, and so stops
// their sending, for some tens of milliseconds.
inline constexpr int kStepRows = 1'000;

// Work that goes in steps. All of its state travels in the caller's token.
class Job {
 public:
  // An empty token begins it. `request` is what must not change between steps.
  static absl::StatusOr<Job> Open(const std::string& token,
                                  const std::string& request,
                                  const Period& period, absl::Time now);

  absl::Time started_at() const;
  Period period() const;

  // The next events, or none once they have run out. A job that walks
  // endpoints too does so after its events.
  absl::StatusOr<std::vector<Position>> NextEvents(db::Transaction& tx,
                                                   const Filter& filter,
                                                   Order order);
  bool events_done() const { return state_.events_done(); }

  // The next endpoints that are not deleted and have one of `tenant_keys`, or
  // if there are none, are in `environment`. The last of them ends the job.
  absl::StatusOr<std::vector<EndpointId>> NextEndpoints(
      db::Transaction& tx, const std::string& environment,
      const std::vector<std::string>& tenant_keys);

  // The next deliveries, endpoint by endpoint. The last of them ends the job.
  absl::StatusOr<std::vector<Position>> NextDeliveries(db::Transaction& tx,
                                                       const Filter& filter,
                                                       Order order);

  void End() { ended_ = true; }

  // Says that this step has changed that many things.
  void Changed(int64_t count) { changed_ = changed_ || count > 0; }
  bool changed() const { return changed_; }

  // Empty once it has ended.
  std::string ToToken() const;

 private:
  absl::StatusOr<std::vector<Bookmark>> ListEndpoints(
      db::Transaction& tx, const std::string& environment,
      const std::vector<std::string>& tenant_keys) const;
  void MoveTo(const Bookmark& endpoint);

  internal::v1::Job state_;
  bool ended_ = false;
  bool changed_ = false;
};

// Whether it is too late for the caller to have an event sent. By sending one
// again and again, a tenant could otherwise keep its redacted fields from ever
// being blanked, whatever `max_delivery_age` says.
bool HasExpired(const Call& call, const event_log::StoredEvent& event,
                absl::Time now);

// What the audit log is told of a step.
Change StepChange(std::string_view action, const Filter& filter, const Job& job,
                  const google::protobuf::Message& request,
                  const google::protobuf::Message& response);

// Runs `body` in a transaction, and again if it lost a race.
template <typename Body>
auto TransactPatiently(db::Database& db, Body body) {
  auto result = db.Transact(body);
  for (int again = 2; again > 0 && absl::IsAborted(StatusOf(result)); --again)
    result = db.Transact(body);
  return result;
}

// Runs the step that `request` asks for, as `step(tx, filter, job, response)`.
// The filter passes only what the caller may do `action` to. Unless it is a dry
// run, the audit log gets each step that changed anything, under `name`.
template <typename Response, typename Request>
absl::StatusOr<Response> RunStep(const Call& call, std::string_view name,
                                 access::Action action, const Request& request,
                                 auto step) {
  bool dry_run = false;
  if constexpr (requires { request.dry_run(); }) dry_run = request.dry_run();
  Request constant = request;
  constant.clear_resume_token();
  Period period;
  if constexpr (requires { request.since(); }) {
    ASSIGN_OR_RETURN(period, Period::Of(request));
    constant.clear_since();
    constant.clear_until();
  }
  const std::string identity = request.GetTypeName() + " " +
                               call.caller.environment() + " " +
                               constant.SerializeAsString();

  // A tenant can read its own chain, and this text may name the host's systems.
  if constexpr (requires { request.error_contains(); })
    constant.clear_error_contains();
  return TransactPatiently(
      call.db, [&](db::Transaction& tx) -> absl::StatusOr<Response> {
        ASSIGN_OR_RETURN(Filter filter,
                         Filter::From(tx, call, request, action));
        ASSIGN_OR_RETURN(Job job, Job::Open(request.resume_token(), identity,
                                            period, tx.now()));
        filter.Within(job.period());
        Response response;
        RETURN_IF_ERROR(step(tx, filter, job, response));
        if (!dry_run && job.changed()) {
          RETURN_IF_ERROR(call.Audit(
              tx, StepChange(name, filter, job, constant, response)));
        }
        response.set_resume_token(job.ToToken());
        return response;
      });
}

}  // namespace postern::admin
