#include "cli/commands/audit/export.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <set>
#include <system_error>
#include <vector>

#include "cli/calls.h"
#include "cli/commands/audit/audit.h"
#include "cli/commands/audit/files.h"
#include "cli/config.h"
#include "cli/new_file.h"
#include "cli/request.h"
#include "cli/terminal.h"
#include "libs/common/platform/proto_json.h"
#include "libs/common/platform/status.h"

namespace postern::cli {
namespace {

// Writes those of `items` that go no further than `last`, and counts them.
absl::Status WriteLines(const auto& items, int64_t last, NewFile& file,
                        int64_t& count) {
  for (const auto& item : items) {
    if (item.sequence() > last) continue;
    RETURN_IF_ERROR(file.Write(ToJson(item, Defaults::kShow) + "\n"));
    ++count;
  }
  return absl::OkStatus();
}

// Removes what a run that was killed has left. Entries that are there for any
// other reason may be the only copy.
absl::Status ClearInterrupted(const std::string& directory) {
  std::error_code error;
  if (NewFile::DraftsOf(directory + kCheckpointsFile).empty() &&
      std::filesystem::exists(directory + kEntriesFile, error))
    return absl::AlreadyExistsError(directory +
                                    " holds entries without their checkpoints; "
                                    "keep them, and name another directory");
  for (const char* name : {kEntriesFile, kAnchorsFile, kCheckpointsFile}) {
    unlink((directory + name).c_str());
    for (const std::string& draft : NewFile::DraftsOf(directory + name))
      unlink(draft.c_str());
  }
  return absl::OkStatus();
}

absl::Status Export(const Arguments& arguments) {
  v1::ListAuditChainsRequest selection;
  RETURN_IF_ERROR(FillRequest(arguments, selection));
  ASSIGN_OR_RETURN(const Client client, Connect(arguments, kAdminAddress));
  const std::string path = *arguments.Get("DIR");
  ASSIGN_OR_RETURN(const ExportDirectory directory,
                   ExportDirectory::Open(path));
  // An earlier export is never overwritten, because its checkpoints are the
  // evidence if the chain is rewritten later.
  if (directory.complete())
    return absl::AlreadyExistsError(
        path + " holds an export; keep it, and name another directory");

  ASSIGN_OR_RETURN(const auto chains, ListChains(client, selection));
  std::set<std::string> scopes;
  std::vector<ExportDirectory::Part> parts;
  for (const v1::AuditChain& chain : chains) {
    scopes.insert(chain.scope());
    parts.push_back({audit::ChainId::Of(chain)});
  }
  RETURN_IF_ERROR(CheckFound(arguments, scopes));
  ASSIGN_OR_RETURN(const auto written, directory.Write(client, parts));
  return Write(
      arguments.json
          ? fmt::format("{{\"chains\":{},\"entries\":{},\"checkpoints\":{}}}\n",
                        parts.size(), written.entries, written.checkpoints)
          : fmt::format("Exported {} chains: {} entries and {} checkpoints.\n",
                        parts.size(), written.entries, written.checkpoints));
}

}  // namespace

absl::StatusOr<ExportDirectory> ExportDirectory::Open(const std::string& path) {
  if (std::error_code error;
      !std::filesystem::create_directories(path, error) && error)
    return absl::ErrnoToStatus(error.value(), "cannot make " + path);
  Descriptor lock(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!lock.valid() || flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    const int error = errno;
    return error == EWOULDBLOCK
               ? absl::AbortedError("another command is writing to " + path)
               : absl::ErrnoToStatus(error, "cannot lock " + path);
  }
  return ExportDirectory(path, std::move(lock));
}

bool ExportDirectory::complete() const {
  std::error_code error;
  return std::filesystem::exists(path_ + kCheckpointsFile, error);
}

absl::StatusOr<ExportDirectory::Counts> ExportDirectory::Write(
    const Client& client, std::span<const Part> parts) const {
  RETURN_IF_ERROR(ClearInterrupted(path_));
  ASSIGN_OR_RETURN(const auto entries, NewFile::Create(path_ + kEntriesFile));
  ASSIGN_OR_RETURN(const auto anchors, NewFile::Create(path_ + kAnchorsFile));
  ASSIGN_OR_RETURN(const auto checkpoints,
                   NewFile::Create(path_ + kCheckpointsFile));
  Counts counts;
  bool anchored = false;
  Ticker ticker;
  for (const Part& part : parts) {
    const auto write =
        [&](const v1::ReadAuditChainResponse& page) -> absl::StatusOr<bool> {
      if (page.has_anchor())
        RETURN_IF_ERROR(
            anchors->Write(ToJson(page.anchor(), Defaults::kShow) + "\n"));
      anchored |= page.has_anchor();
      RETURN_IF_ERROR(
          WriteLines(page.entries(), part.last, *entries, counts.entries));
      RETURN_IF_ERROR(WriteLines(page.checkpoints(), part.last, *checkpoints,
                                 counts.checkpoints));
      if (ticker.Due()) Say(fmt::format("So far: {} entries", counts.entries));
      return page.next() <= part.last;
    };
    RETURN_IF_ERROR(ReadChain(client, part.chain, 1, write));
  }
  RETURN_IF_ERROR(entries->Commit());
  if (anchored) RETURN_IF_ERROR(anchors->Commit());
  // This file comes last, because it marks the export as complete.
  RETURN_IF_ERROR(checkpoints->Commit());
  return counts;
}

absl::Status ExportDirectory::Sync() const {
  if (syncfs(lock_.get()) == 0) return absl::OkStatus();
  const int error = errno;
  return absl::ErrnoToStatus(error, "cannot write " + path_);
}

Command AuditExportCommand() {
  const Parameters own{
      {"DIR", "", "",
       "Gets entries.jsonl, checkpoints.jsonl and any anchors.jsonl."}};
  return {"export", "Write entries and checkpoints to files.",
          own + ChainFlags() + ConnectionParameters(kAdminAddress), Export};
}

}  // namespace postern::cli
