#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/calls.h"
#include "cli/commands/audit/audit.h"
#include "cli/commands/audit/export.h"
#include "cli/commands/audit/files.h"
#include "cli/commands/audit/verification.h"
#include "cli/config.h"
#include "cli/request.h"
#include "cli/terminal.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "postern/v1/audit_chain.pb.h"

namespace postern::cli {
namespace {

// The entries of one chain that are to leave it.
using Cut = v1::ArchiveAuditChainRequest;

constexpr std::string_view kArchiveWarning =
    "Archiving deletes entries from the database, and rules out a rollback: "
    "the "
    "release before this one calls an archived chain broken";

Cut CutAt(const v1::AuditCheckpoint& checkpoint, int64_t archived_through) {
  Cut cut;
  cut.set_environment(checkpoint.environment());
  cut.set_scope(checkpoint.scope());
  cut.set_first(archived_through + 1);
  cut.set_last(checkpoint.sequence());
  cut.set_hash(checkpoint.hash());
  return cut;
}

// One run of the command. A chain that is refused holds up no other.
class Archiver {
 public:
  Archiver(const Arguments& arguments, const Client& client,
           const audit::Keys& keys, v1::ListAuditChainsRequest selection)
      : arguments_(arguments),
        client_(client),
        keys_(keys),
        selection_(std::move(selection)) {}

  absl::Status Rehearse() {
    ASSIGN_OR_RETURN(const std::vector<Cut> cuts, Plan());
    for (const Cut& cut : cuts)
      RETURN_IF_ERROR(Report(cut, "would archive", 0));
    return Conclude(cuts.size());
  }

  // All that it deletes is decided from the files, so a second run finishes
  // what a first one left.
  absl::Status Run(const std::string& path) {
    ASSIGN_OR_RETURN(const ExportDirectory directory,
                     ExportDirectory::Open(path));
    if (directory.complete()) {
      Say(path +
          " holds an archive. This finishes that one; name another directory "
          "for later entries.");
    } else {
      ASSIGN_OR_RETURN(const std::vector<Cut> planned, Plan());
      if (planned.empty()) return Conclude(0);
      std::vector<ExportDirectory::Part> parts;
      parts.reserve(planned.size());
      for (const Cut& cut : planned)
        parts.push_back({audit::ChainId::Of(cut), cut.last()});
      RETURN_IF_ERROR(directory.Write(client_, parts).status());
    }
    RETURN_IF_ERROR(directory.Sync());
    ASSIGN_OR_RETURN(const std::vector<Cut> cuts, VerifyFiles(path));
    for (const Cut& cut : cuts) RETURN_IF_ERROR(Delete(cut));
    return Conclude(cuts.size());
  }

 private:
  // What each live chain could give up now.
  absl::StatusOr<std::vector<Cut>> Plan() {
    ASSIGN_OR_RETURN(const auto chains, ListChains(client_, selection_));
    std::set<std::string> scopes;
    for (const v1::AuditChain& chain : chains) scopes.insert(chain.scope());
    if (!selection_.scopes().empty())
      RETURN_IF_ERROR(CheckFound(arguments_, scopes));

    std::vector<Cut> cuts;
    for (const v1::AuditChain& chain : chains) {
      if (chain.checkpoint().sequence() <= chain.archived_through()) continue;
      Cut cut = CutAt(chain.checkpoint(), chain.archived_through());
      const audit::ChainId id = audit::ChainId::Of(chain);
      const audit::Range range{.to = cut.last()};
      audit::ChainVerifier verifier(keys_, range);
      RETURN_IF_ERROR(VerifyLive(client_, id, range, verifier));
      if (verifier.broken()) {
        Refuse(id, FaultText(verifier.verdict().fault()));
        continue;
      }
      cut.set_dry_run(true);
      v1::ArchiveAuditChainResponse response;
      ASSIGN_OR_RETURN(const bool allowed, Ask(cut, response));
      if (allowed) cuts.push_back(std::move(cut));
    }
    return cuts;
  }

  // What the files hold of each chain, up to their last checkpoint.
  absl::StatusOr<std::vector<Cut>> VerifyFiles(const std::string& path) {
    Verification verification(keys_, selection_);
    RETURN_IF_ERROR(verification.AddExport(path));
    const absl::Time before = selection_.has_signed_before()
                                  ? FromProto(selection_.signed_before())
                                  : absl::InfiniteFuture();
    std::map<audit::ChainId, v1::AuditCheckpoint> latest;
    RETURN_IF_ERROR(ReadCheckpoints(path, [&](const auto& checkpoint) {
      v1::AuditCheckpoint& best = latest[audit::ChainId::Of(checkpoint)];
      if (absl::FromUnixMicros(checkpoint.signed_at()) < before &&
          checkpoint.sequence() > best.sequence())
        best = checkpoint;
    }));

    std::vector<Cut> cuts;
    for (const auto& [chain, verifier] : verification.chains()) {
      const int64_t archived = verifier.verdict().archived_through();
      if (verifier.broken()) {
        Refuse(chain, fmt::format("in {} it is {}", path,
                                  FaultText(verifier.verdict().fault())));
      } else if (latest[chain].sequence() > archived) {
        cuts.push_back(CutAt(latest[chain], archived));
      }
    }
    return cuts;
  }

  absl::Status Delete(Cut cut) {
    cut.set_confirm(true);
    int64_t deleted = 0;
    do {
      v1::ArchiveAuditChainResponse step;
      ASSIGN_OR_RETURN(const bool allowed, Ask(cut, step));
      if (!allowed) return absl::OkStatus();
      deleted += step.deleted();
      cut.set_resume_token(step.resume_token());
      if (ticker_.Due())
        Say(fmt::format("So far: {} entries deleted", deleted));
    } while (!cut.resume_token().empty());
    return Report(cut, "archived", deleted);
  }

  // False if the service refuses this chain.
  absl::StatusOr<bool> Ask(const Cut& cut,
                           v1::ArchiveAuditChainResponse& response) {
    absl::Status status = client_.Call(cut, response);
    if (status.ok()) return true;
    if (!absl::IsFailedPrecondition(status)) return status;
    Refuse(audit::ChainId::Of(cut), Message(status));
    return false;
  }

  void Refuse(const audit::ChainId& chain, std::string_view why) {
    Say(fmt::format("{} {}: refused: {}", chain.environment, chain.scope, why));
    ++refused_;
  }

  absl::Status Report(const Cut& cut, std::string_view verb,
                      int64_t deleted) const {
    if (!arguments_.json)
      return Write(fmt::format("{}: {} {} through {}\n",
                               ChainText(audit::ChainId::Of(cut)), verb,
                               cut.first(), cut.last()));
    return Write(json::Object()
                     .Text("environment", cut.environment())
                     .Text("scope", cut.scope())
                     .Text("first", std::to_string(cut.first()))
                     .Text("last", std::to_string(cut.last()))
                     .Text("deleted", std::to_string(deleted))
                     .Close() +
                 "\n");
  }

  absl::Status Conclude(size_t cuts) const {
    if (refused_ > 0)
      return absl::FailedPreconditionError(
          fmt::format("{} of the chains could not be archived", refused_));
    if (cuts == 0)
      Say("Nothing to archive: no chain has live entries up to such a "
          "checkpoint.");
    return absl::OkStatus();
  }

  const Arguments& arguments_;
  const Client& client_;
  const audit::Keys& keys_;
  const v1::ListAuditChainsRequest selection_;
  Ticker ticker_;
  int refused_ = 0;
};

absl::Status Archive(const Arguments& arguments) {
  v1::ListAuditChainsRequest selection;
  RETURN_IF_ERROR(FillRequest(arguments, selection));
  const bool dry_run = arguments.IsOn("--dry-run");
  if (!dry_run && !arguments.IsOn("--confirm"))
    return Invalid(
        "{}. Add --dry-run to see what would go, or --confirm to go ahead",
        kArchiveWarning);
  ASSIGN_OR_RETURN(const Client client, Connect(arguments, kAdminAddress));
  ASSIGN_OR_RETURN(const audit::Keys keys, TrustedKeys(arguments, &client));
  Say(fmt::format("{}.", kArchiveWarning));
  Archiver archiver(arguments, client, keys, selection);
  return dry_run ? archiver.Rehearse() : archiver.Run(*arguments.Get("DIR"));
}

}  // namespace

Command AuditArchiveCommand() {
  const Parameters own{
      {"DIR", "", "",
       "Gets the archive, which is an export. Use a new one each time."},
      {"--before", "TIME", "signed_before",
       "End at the last checkpoint from before this RFC 3339 time, or an age "
       "like 90d. Default: the latest.",
       Form::kPastTime},
      kPublicKey,
      {"--dry-run", "", "", "Say what would go, and change nothing.",
       Form::kSwitch},
      {"--confirm", "", "", "Really do it.", Form::kSwitch}};
  return {"archive", "Move the entries up to a checkpoint out of the database.",
          own + ChainFlags() + ConnectionParameters(kAdminAddress), Archive};
}

}  // namespace postern::cli
