#include <absl/status/statusor.h>
#include <absl/strings/numbers.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "cli/commands/audit/audit.h"
#include "cli/commands/audit/verification.h"
#include "cli/config.h"
#include "cli/request.h"
#include "cli/terminal.h"
#include "libs/common/domain/audit/format.h"
#include "libs/common/domain/audit/verifier.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/proto_json.h"
#include "libs/common/platform/status.h"
#include "postern/v1/audit_chain.pb.h"

namespace postern::cli {
namespace {

using ChainVerdict = v1::VerifyAuditChainResponse;

std::string VerdictJson(const audit::ChainId& chain,
                        const ChainVerdict& verdict) {
  const int64_t archived = verdict.archived_through();
  return json::Object()
      .Json("environment", json::Quote(chain.environment))
      .Json("scope", json::Quote(chain.scope))
      .Text("verified_through", std::to_string(verdict.verified_through()))
      .Text("signed_through", std::to_string(verdict.signed_through()))
      .Text("archived_through", archived > 0 ? std::to_string(archived) : "")
      .Json("fault",
            verdict.has_fault() ? ToJson(verdict.fault(), Defaults::kShow) : "")
      .Close();
}

std::string VerdictText(const ChainVerdict& verdict, int64_t from) {
  if (verdict.has_fault()) return FaultText(verdict.fault());
  const int64_t archived = verdict.archived_through();
  const std::string anchor =
      archived > 0 ? fmt::format("archived through {}; ", archived) : "";
  from = std::max(from, archived + 1);
  if (verdict.verified_through() < from)
    return fmt::format("{}has no entries to check from {} on", anchor, from);
  return fmt::format(
      "{}whole from {} through {}, {}", anchor, from,
      verdict.verified_through(),
      verdict.signed_through() == 0
          ? "but not signed"
          : fmt::format("signed through {}", verdict.signed_through()));
}

absl::Status ReportVerdicts(const Arguments& arguments,
                            const Verification& verification,
                            audit::Range range) {
  std::set<std::string> scopes;
  int broken = 0;
  bool checked_any = false;
  for (const auto& [chain, verifier] : verification.chains()) {
    const ChainVerdict& verdict = verifier.verdict();
    RETURN_IF_ERROR(Write(arguments.json
                              ? VerdictJson(chain, verdict) + "\n"
                              : fmt::format("{}: {}\n", ChainText(chain),
                                            VerdictText(verdict, range.from))));
    if (verifier.unchecked() > 0) {
      Say(
          fmt::format("{} {}: {} checkpoints lie before the anchor and were "
                      "not checked; give --archive",
                      chain.environment, chain.scope, verifier.unchecked()));
    }
    scopes.insert(chain.scope);
    broken += verifier.broken() ? 1 : 0;
    checked_any |= verdict.verified_through() > 0;
  }
  if (broken > 0)
    return FoundFault(fmt::format("{} of {} chains are broken", broken,
                                  verification.chains().size()));
  RETURN_IF_ERROR(CheckFound(arguments, scopes));
  if (checked_any) return absl::OkStatus();
  return arguments.Get("--to")
             ? Invalid("--to: no chain has live entries in that range")
             : Invalid("--from: no chain is that long");
}

absl::StatusOr<audit::Range> RangeOf(const Arguments& arguments) {
  audit::Range range{.with_archives = !arguments.All("--archive").empty()};
  const auto read = [&](std::string_view flag, int64_t least,
                        int64_t& sequence) {
    const std::optional<std::string> text = arguments.Get(flag);
    if (!text || (absl::SimpleAtoi(*text, &sequence) && sequence >= least))
      return absl::OkStatus();
    return Invalid("{}: must be a sequence, from {}", flag, least);
  };
  RETURN_IF_ERROR(read("--from", 1, range.from));
  RETURN_IF_ERROR(read("--to", range.from, range.to));
  return range;
}

absl::Status Verify(const Arguments& arguments) {
  v1::ListAuditChainsRequest selection;
  RETURN_IF_ERROR(FillRequest(arguments, selection));
  ASSIGN_OR_RETURN(const audit::Range range, RangeOf(arguments));
  const std::optional<std::string> directory = arguments.Get("--export");
  std::optional<Client> client;
  if (!directory) {
    ASSIGN_OR_RETURN(client, Connect(arguments, kAdminAddress));
  }
  ASSIGN_OR_RETURN(const audit::Keys keys,
                   TrustedKeys(arguments, client ? &*client : nullptr));

  Verification verification(keys, selection, range);
  for (const std::string& path : arguments.All("--checkpoints"))
    RETURN_IF_ERROR(verification.AddKeptCheckpoints(path));
  for (const std::string& path : arguments.All("--archive"))
    RETURN_IF_ERROR(verification.AddArchive(path));
  RETURN_IF_ERROR(client ? verification.AddLive(*client)
                         : verification.AddExport(directory.value_or("")));
  return ReportVerdicts(arguments, verification, range);
}

}  // namespace

Command AuditVerifyCommand() {
  const Parameters own{
      {"--from", "N", "", "Start at this sequence. Default: 1."},
      {"--to", "N", "", "End at this sequence. Default: the last."},
      kPublicKey,
      {"--checkpoints", "PATH", "",
       "Checkpoints that the chains must match: an export's file, or what a "
       "stream sent. Repeatable.",
       Form::kRepeated},
      {"--archive", "DIR", "",
       "An archive that the chains must continue. Repeat it, oldest first.",
       Form::kRepeated},
      {"--export", "DIR", "", "Check this export, offline."}};
  return {
      .name = "verify",
      .summary =
          "Check chains here. Exits 1 on a fault, and 3 if it cannot check.",
      .parameters = ChainFlags() + own + ConnectionParameters(kAdminAddress),
      .run = Verify,
      .is_check = true};
}

}  // namespace postern::cli
