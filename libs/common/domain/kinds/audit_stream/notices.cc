#include "libs/common/domain/kinds/audit_stream/notices.h"

#include <fmt/format.h>

#include <string>
#include <utility>

#include "libs/common/platform/proto_json.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/text.h"

namespace postern::kinds::audit_stream {
namespace {

v1::AuditEntry Notice(std::string_view action, absl::Time time,
                      std::string context) {
  v1::AuditEntry notice;
  notice.set_action(std::string(action));
  notice.set_allocated_recorded_at(NewTimestamp(time));
  notice.set_allocated_occurred_at(NewTimestamp(time));
  notice.set_context(std::move(context));
  return notice;
}

// Its context is the statement as an export has it.
v1::AuditEntry SignedNotice(std::string_view action, const auto& statement) {
  v1::AuditEntry notice =
      Notice(action, absl::FromUnixMicros(statement.signed_at()),
             ToJson(statement, Defaults::kShow));
  notice.set_environment(statement.environment());
  notice.set_scope(statement.scope());
  return notice;
}

}  // namespace

v1::AuditEntry FilteredNotice(const v1::AuditEntry& first,
                              const v1::AuditEntry& last) {
  // The time is rounded, since with the exact one a receiver could more easily
  // test guesses at an entry against its hash.
  v1::AuditEntry notice =
      Notice("postern.stream.filtered",
             absl::FromUnixSeconds(last.recorded_at().seconds()),
             fmt::format(R"({{"first":{},"last":{}}})", first.sequence(),
                         last.sequence()));
  notice.set_environment(last.environment());
  notice.set_scope(last.scope());
  notice.set_sequence(last.sequence());
  notice.set_previous_hash(first.previous_hash());
  notice.set_hash(last.hash());
  return notice;
}

v1::AuditEntry AnchorNotice(const v1::AuditAnchor& anchor) {
  v1::AuditEntry notice = SignedNotice("postern.stream.anchor", anchor);
  notice.set_sequence(anchor.sequence());
  notice.set_hash(ToHex(anchor.hash()));
  return notice;
}

v1::AuditEntry CheckpointNotice(const v1::AuditCheckpoint& checkpoint) {
  return SignedNotice(kCheckpointAction, checkpoint);
}

v1::AuditEntry OtherNotice(std::string_view payload, absl::Time time) {
  return Notice("postern.stream.message", time, std::string(payload));
}

}  // namespace postern::kinds::audit_stream
