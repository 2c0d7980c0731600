#pragma once

#include <absl/status/status.h>

#include <functional>
#include <string>

#include "postern/v1/audit_chain.pb.h"

// Reads the files of an export, an item at a time. An error names the file and
// the line.

namespace postern::cli {

inline constexpr const char* kEntriesFile = "/entries.jsonl";
inline constexpr const char* kCheckpointsFile = "/checkpoints.jsonl";
inline constexpr const char* kAnchorsFile = "/anchors.jsonl";

template <typename Item>
using Each = const std::function<void(const Item&)>&;

absl::Status ReadEntries(const std::string& directory,
                         Each<v1::AuditRecord> handle);
absl::Status ReadCheckpoints(const std::string& directory,
                             Each<v1::AuditCheckpoint> handle);
// An export in format 1 has no such file.
absl::Status ReadAnchors(const std::string& directory,
                         Each<v1::AuditAnchor> handle);

// Reads checkpoints that were kept elsewhere, from a file or from all below a
// directory. A line may be an export's, or anything that a stream has sent.
absl::Status ReadKeptCheckpoints(const std::string& path,
                                 Each<v1::AuditCheckpoint> handle);

}  // namespace postern::cli
