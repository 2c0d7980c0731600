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
#include "libs/common/store/audit_log/chains.h"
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

// The new deliveries for one stream.
struct Feed {
  const Behind* stream;
  std::vector<event_log::DirectEvent> batches;
};

// Adds the next deliveries of one chain, and returns whether it may have more.
absl::StatusOr<bool> Advance(db::Transaction& tx, const Behind& behind,
                             Feed& feed) {
  const audit::ChainId chain{std::string(EnvironmentOf(behind.tenant_key)),
                             std::string(behind.scope)};
  const auto add = [&](std::string payload, int64_t bytes = 0) {
    feed.batches.push_back(
        {std::move(payload), chain.scope, static_cast<int>(bytes)});
  };
  if (behind.signed_at) {
    add(kinds::audit_stream::CheckpointPayload(
        ToSigned<v1::AuditCheckpoint>(behind, *behind.signed_at, chain)));
    RETURN_IF_ERROR(
        tx.Execute(sql::CursorPassCheckpoint{.endpoint_id = behind.id,
                                             .scope = chain.scope,
                                             .sequence = behind.sequence,
                                             .signed_at = *behind.signed_at}));
  }
  int64_t sent = behind.sent;
  if (sent < behind.archived) {
    ASSIGN_OR_RETURN(const auto anchor, ReadAnchor(tx, chain));
    add(kinds::audit_stream::AnchorPayload(anchor.value_or(v1::AuditAnchor())));
    sent = behind.archived;
  }
  if (sent < behind.last) {
    const int64_t furthest = std::min(behind.last, sent + kBatchEntries);
    ASSIGN_OR_RETURN(const auto sized, tx.Query(sql::EntryMeasureRange{
                                           .after = sent,
                                           .environment = chain.environment,
                                           .last = furthest,
                                           .max_bytes = kBatchBytes,
                                           .scope = chain.scope}));
    const int64_t last = sized[0].last.value_or(furthest);
    add(kinds::audit_stream::RangePayload(chain.scope, sent + 1, last),
        sized[0].bytes);
    sent = last;
  }
  RETURN_IF_ERROR(tx.Execute(sql::CursorAdvance{
      .endpoint_id = behind.id, .scope = chain.scope, .sequence = sent}));
  return sent < behind.last || behind.signed_at.has_value();
}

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
    Feed& feed = feeds.try_emplace(chain.id, Feed{&chain}).first->second;
    ASSIGN_OR_RETURN(const bool goes_on, Advance(tx, chain, feed));
    more = more || goes_on;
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
