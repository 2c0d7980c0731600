#pragma once

#include <absl/status/status.h>

#include "postern/v1/audit.pb.h"
#include "postern/v1/audit_chain.pb.h"

namespace postern::audit {

inline constexpr size_t kMaxSubjectBytes = 255;

// Accepts an entry from a host, once it has a scope. An error names the field.
absl::Status CheckEntry(const v1::AuditEntry& entry);

// The same for an entry that came by SQL, with its environment.
absl::Status CheckSqlEntry(const v1::AuditEntry& entry);

// What the API shows of a record, without its personal fields.
v1::AuditEntry ShowRecord(const v1::AuditRecord& record);

}  // namespace postern::audit
