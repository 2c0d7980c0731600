#pragma once

#include <absl/time/time.h>

#include <string_view>

#include "postern/v1/audit.pb.h"
#include "postern/v1/audit_chain.pb.h"

// A notice is what a stream says about itself or its chains. It is written like
// an entry, so every format has it. No caller can forge one, because its action
// is reserved.

namespace postern::kinds::audit_stream {

inline constexpr std::string_view kCheckpointAction =
    "postern.stream.checkpoint";

// Stands for entries that were left out, and links to those on either side.
v1::AuditEntry FilteredNotice(const v1::AuditEntry& first,
                              const v1::AuditEntry& last);

// Stands for the archived entries. The next entry links to it.
v1::AuditEntry AnchorNotice(const v1::AuditAnchor& anchor);

// It has no sequence or hash of its own, so that a receiver does not take it
// for a duplicate of the entry that it vouches for.
v1::AuditEntry CheckpointNotice(const v1::AuditCheckpoint& checkpoint);

// Carries any other payload, such as a test's.
v1::AuditEntry OtherNotice(std::string_view payload, absl::Time time);

}  // namespace postern::kinds::audit_stream
