#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "libs/common/domain/kinds/kind.h"
#include "postern/v1/audit_chain.pb.h"

// Postern posts the audit log to the endpoint's URL, in place of events.
//
// A stream's delivery is of an event that names a chain and a range. The
// entries are read and opened only when it is leased. So no readable copy of
// them is stored, and an erasure reaches what has yet to be sent.

namespace postern::kinds::audit_stream {

extern const Kind kKind;

// The payloads of the events that stand for a range of a chain, for one of its
// checkpoints, and for its anchor.
std::string RangePayload(std::string_view scope, int64_t first, int64_t last);
std::string CheckpointPayload(const v1::AuditCheckpoint& checkpoint);
std::string AnchorPayload(const v1::AuditAnchor& anchor);

}  // namespace postern::kinds::audit_stream
