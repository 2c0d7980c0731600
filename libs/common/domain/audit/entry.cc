#include "libs/common/domain/audit/entry.h"

#include <cstdint>

#include "libs/common/domain/audit/format.h"
#include "libs/common/domain/events/types.h"
#include "libs/common/domain/tenant.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::audit {
namespace {

constexpr size_t kIdBytes = 255;
constexpr size_t kLabelBytes = 1'024;
constexpr size_t kContextBytes = 16 << 10;
constexpr int64_t kYear10000 = 253'402'300'800;

}  // namespace

absl::Status CheckEntry(const v1::AuditEntry& entry) {
  RETURN_IF_ERROR(CheckScope(entry.scope()));
  if (entry.actor().empty()) return Invalid("actor: is required");
  if (!events::IsTypeName(entry.action()))
    return Invalid("action: must be 1 to 255 of A-Za-z0-9_.:/-");
  if (events::IsSystemType(entry.action()))
    return Invalid("action: actions that begin postern. are reserved");
  if (entry.target().empty() && !entry.target_label().empty())
    return Invalid("target_label: needs a target, by which it can be erased");
  if (const auto& time = entry.occurred_at();
      time.seconds() < 0 || time.seconds() >= kYear10000 || time.nanos() < 0 ||
      time.nanos() >= 1'000'000'000)
    return Invalid("occurred_at: must be in the years 1970 to 9999");
  RETURN_IF_ERROR(
      CheckText("idempotency_key", entry.idempotency_key(), kIdBytes));
  RETURN_IF_ERROR(CheckText("actor", entry.actor(), kMaxSubjectBytes));
  RETURN_IF_ERROR(CheckText("target", entry.target(), kMaxSubjectBytes));
  RETURN_IF_ERROR(CheckText("actor_label", entry.actor_label(), kLabelBytes));
  RETURN_IF_ERROR(CheckText("target_label", entry.target_label(), kLabelBytes));
  RETURN_IF_ERROR(CheckText("ip", entry.ip(), kIdBytes));
  RETURN_IF_ERROR(CheckText("context", entry.context(), kContextBytes));
  return entry.context().empty()
             ? absl::OkStatus()
             : Annotate("context", json::Check(entry.context()));
}

absl::Status CheckSqlEntry(const v1::AuditEntry& entry) {
  if (entry.scope() == kPlatformScope)
    return Invalid(
        "scope: only a key with OPERATE_INSTALLATION appends to platform");
  RETURN_IF_ERROR(CheckEntry(entry));
  return CheckEnvironment(entry.environment());
}

v1::AuditEntry ShowRecord(const v1::AuditRecord& record) {
  v1::AuditEntry entry;
  entry.set_environment(record.environment());
  entry.set_scope(record.scope());
  entry.set_sequence(record.sequence());
  entry.set_allocated_recorded_at(
      NewTimestamp(absl::FromUnixMicros(record.recorded_at())));
  entry.set_allocated_occurred_at(
      NewTimestamp(absl::FromUnixMicros(record.occurred_at())));
  entry.set_recorded_by(record.recorded_by());
  entry.set_idempotency_key(record.idempotency_key());
  entry.set_actor(record.actor());
  entry.set_action(record.action());
  entry.set_target(record.target());
  entry.set_previous_hash(ToHex(record.previous_hash()));
  entry.set_hash(ToHex(record.hash()));
  return entry;
}

}  // namespace postern::audit
