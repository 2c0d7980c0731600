#include "libs/common/store/audit_log/streams.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "libs/common/domain/events/subscription.h"
#include "libs/common/domain/events/types.h"
#include "libs/common/domain/ids.h"
#include "libs/common/domain/kinds/audit_stream/audit_stream.h"
#include "libs/common/domain/tenant.h"
#include "libs/common/platform/loop/loop.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/audit_log/record.h"
#include "libs/common/store/audit_log/sql.h"
#include "libs/common/store/audit_log/subjects.h"
#include "libs/common/store/event_log/insert.h"
#include "libs/common/store/queue/enqueue.h"
#include "postern/v1/audit_chain.pb.h"
#include "postern/v1/endpoint.pb.h"

namespace postern::audit_log {
namespace {

constexpr int kBatchEntries = 500;
constexpr int kBatchBytes = 512 << 10;
// A stream that is owed this many deliveries gets no more of the chains that
// those are from. So while its receiver is down its batches grow, and its queue
// does not.
constexpr int kEnoughOwed = 64;
constexpr int kBatchesInPass = 200;

using Behind = sql::StreamFindBehind::Row;

struct NextBatch {
  event_log::DirectEvent event;
  // The chain goes on after it.
  bool full = false;
};

absl::StatusOr<NextBatch> CutBatch(db::Transaction& tx, const Behind& chain) {
  const int64_t furthest = std::min(chain.sequence, chain.sent + kBatchEntries);
  ASSIGN_OR_RETURN(const auto sized,
                   tx.Query(sql::EntryMeasureRange{
                       .after = chain.sent,
                       .environment = EnvironmentOf(chain.tenant_key),
                       .last = furthest,
                       .max_bytes = kBatchBytes,
                       .scope = chain.scope}));
  const int64_t last = sized[0].last.value_or(furthest);
  RETURN_IF_ERROR(tx.Execute(sql::CursorAdvance{
      .endpoint_id = chain.id, .scope = chain.scope, .sequence = last}));
  return NextBatch{{.payload = kinds::audit_stream::RangePayload(
                        chain.scope, chain.sent + 1, last),
                    .ordering_key = std::string(chain.scope),
                    .sent_bytes = static_cast<int>(sized[0].bytes)},
                   last < chain.sequence};
}

// The new batches for one stream.
struct Feed {
  const Behind* stream;
  std::vector<event_log::DirectEvent> batches;
};

absl::Status Send(db::Transaction& tx, const policy::Policy& defaults,
                  const Feed& feed) {
  const Behind& stream = *feed.stream;
  v1::WireProfile profile;
  profile.ParseFromString(stream.wire_profile);
  const events::Subscription endpoint{
      .endpoint = stream.id,
      .ordered = true,
      .bare_payload = profile.bare_payload(),
      .event_id_as_id = profile.event_id_as_id()};
  return queue::EnqueueDirect(tx, defaults, endpoint, stream.tenant_key,
                              events::kAuditEventType, feed.batches)
      .status();
}

}  // namespace

absl::StatusOr<Pass> FeedStreams(db::Transaction& tx,
                                 const policy::Policy& defaults,
                                 int /*limit*/) {
  ASSIGN_OR_RETURN(const auto behind,
                   tx.Query(sql::StreamFindBehind{.enough_owed = kEnoughOwed,
                                                  .limit = kBatchesInPass}));
  // Streams are fed in order of id, because that is the order of their locks.
  std::map<EndpointId, Feed> feeds;
  // Unless a batch was full, waiting a moment makes for larger ones.
  bool more = std::ssize(behind) > kEnoughOwed;
  for (const Behind& chain : behind) {
    ASSIGN_OR_RETURN(NextBatch batch, CutBatch(tx, chain));
    more = more || batch.full;
    feeds.try_emplace(chain.id, Feed{&chain})
        .first->second.batches.push_back(std::move(batch.event));
  }
  for (const auto& [id, feed] : feeds)
    RETURN_IF_ERROR(Send(tx, defaults, feed));
  return Pass{more ? loop::Progress::kMore : loop::Progress::kDone,
              std::ssize(behind)};
}

absl::StatusOr<std::vector<v1::AuditEntry>> ReadBatch(
    db::Transaction& tx, const crypto::Keyring& master,
    const audit::ChainId& chain, int64_t first, int64_t last) {
  ASSIGN_OR_RETURN(const auto rows, tx.Query(sql::EntryReadRange{
                                        .environment = chain.environment,
                                        .first = first,
                                        .limit = last - first + 1,
                                        .max_bytes = 2 * kBatchBytes,
                                        .scope = chain.scope}));
  std::vector<v1::AuditRecord> records;
  for (const auto& row : rows) {
    if (row.sequence <= last) records.push_back(ToRecord(row));
  }
  return OpenRecords(tx, master, records);
}

}  // namespace postern::audit_log
