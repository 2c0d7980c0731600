#include <absl/status/statusor.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <future>
#include <set>
#include <string>
#include <vector>

#include "cli/calls.h"
#include "cli/commands/audit/audit.h"
#include "cli/commands/rpc.h"
#include "cli/terminal.h"
#include "libs/common/domain/audit/format.h"
#include "libs/common/domain/audit/verifier.h"
#include "libs/common/platform/status.h"
#include "postern/v1/audit_chain.pb.h"

namespace postern::cli {
namespace {

using ChainPage = v1::ReadAuditChainResponse;
using Result = v1::CheckpointAuditResponse::Result;

// WOULD_SIGN reads "would sign".
std::string Words(const std::string& name) {
  return absl::StrReplaceAll(absl::AsciiStrToLower(name), {{"_", " "}});
}

std::string ChainTable(const google::protobuf::Message& message) {
  const auto& page = dynamic_cast<const v1::ListAuditChainsResponse&>(message);
  std::vector<Line> lines{{"ENVIRONMENT", "SCOPE", "ENTRIES", "SIGNED THROUGH",
                           "ARCHIVED THROUGH", "FAULT"}};
  for (const v1::AuditChain& chain : page.chains()) {
    lines.push_back(
        {Escape(chain.environment()), Escape(chain.scope()),
         std::to_string(chain.sequence()),
         chain.has_checkpoint() ? std::to_string(chain.checkpoint().sequence())
                                : "-",
         chain.archived_through() > 0 ? std::to_string(chain.archived_through())
                                      : "-",
         chain.has_fault() ? FaultText(chain.fault()) : "-"});
  }
  if (page.next_page_token().empty()) return Align(lines);
  return fmt::format("{}\nFor more, add --page-token {}\n", Align(lines),
                     Escape(page.next_page_token()));
}

std::string ResultTable(const google::protobuf::Message& message) {
  std::vector<Line> lines{
      {"ENVIRONMENT", "SCOPE", "SEQUENCE", "HASH", "OUTCOME"}};
  for (const Result& result :
       dynamic_cast<const v1::CheckpointAuditResponse&>(message).results()) {
    const v1::AuditChain& chain = result.chain();
    lines.push_back({Escape(chain.environment()), Escape(chain.scope()),
                     std::to_string(chain.sequence()), Escape(chain.hash()),
                     chain.has_fault()
                         ? "failed: " + FaultText(chain.fault())
                         : Words(Result::Outcome_Name(result.outcome()))});
  }
  return Align(lines);
}

absl::Status Checkpoint(const Arguments& arguments) {
  v1::CheckpointAuditRequest request;
  RETURN_IF_ERROR(FillRequest(arguments, request));
  ASSIGN_OR_RETURN(const Client client, Connect(arguments, kAdminAddress));
  v1::CheckpointAuditResponse all;
  Ticker ticker;
  do {
    v1::CheckpointAuditResponse step;
    RETURN_IF_ERROR(client.Call(request, step));
    all.mutable_results()->MergeFrom(step.results());
    request.set_resume_token(step.resume_token());
    if (ticker.Due()) Say(fmt::format("So far: {} chains", all.results_size()));
  } while (!request.resume_token().empty());

  if (all.results().empty() && request.scopes().empty())
    return Print(arguments, all,
                 Confirmation("There is no chain to sign yet."));
  if (!all.results().empty())
    RETURN_IF_ERROR(Print(arguments, all, ResultTable));
  std::set<std::string> scopes;
  for (const Result& result : all.results())
    scopes.insert(result.chain().scope());
  const auto failed =
      std::ranges::count(all.results(), Result::FAILED, &Result::outcome);
  if (failed == 0) return CheckFound(arguments, scopes);
  return FoundFault(
      fmt::format("{} of {} chains are broken, and were not signed", failed,
                  all.results_size()));
}

}  // namespace

absl::Status ReadChain(
    const Client& client, const audit::ChainId& chain, int64_t from,
    const std::function<absl::StatusOr<bool>(const ChainPage&)>& handle) {
  const auto read = [&](int64_t first) -> absl::StatusOr<ChainPage> {
    v1::ReadAuditChainRequest request;
    request.set_environment(chain.environment);
    request.set_scope(chain.scope);
    request.set_from(first);
    ChainPage page;
    RETURN_IF_ERROR(client.Call(request, page));
    return page;
  };
  ASSIGN_OR_RETURN(ChainPage page, read(from));
  while (page.next() != 0) {
    // The next page is fetched while this one is handled.
    auto next = std::async(std::launch::async, read, page.next());
    ASSIGN_OR_RETURN(const bool go_on, handle(page));
    if (!go_on) return absl::OkStatus();
    ASSIGN_OR_RETURN(page, next.get());
    if (page.has_anchor()) return audit::ArchivedMeanwhile();
  }
  return handle(page).status();
}

absl::StatusOr<std::vector<v1::AuditChain>> ListChains(
    const Client& client, const v1::ListAuditChainsRequest& selection) {
  std::vector<v1::AuditChain> chains;
  RETURN_IF_ERROR(ForEachPage<v1::ListAuditChainsResponse>(
      client, selection, [&](const auto& page) {
        chains.insert(chains.end(), page.chains().begin(), page.chains().end());
        return absl::OkStatus();
      }));
  return chains;
}

std::string ChainText(const audit::ChainId& chain) {
  return Escape(chain.environment + " " + chain.scope);
}

std::string FaultText(const v1::AuditFault& fault) {
  return fmt::format("broken at sequence {} ({}): {}", fault.sequence(),
                     Words(v1::AuditFault::Reason_Name(fault.reason())),
                     Escape(fault.detail()));
}

absl::Status CheckFound(const Arguments& arguments,
                        const std::set<std::string>& scopes) {
  constexpr const char* kNone =
      "there is no such chain; `postern audit chains` lists them";
  for (const std::string& scope : arguments.All("--scope")) {
    if (!scopes.contains(scope))
      return Annotate(scope, absl::NotFoundError(kNone));
  }
  return scopes.empty() ? absl::NotFoundError(kNone) : absl::OkStatus();
}

Command AuditChainsCommand() {
  return Rpc<v1::ListAuditChainsRequest, v1::ListAuditChainsResponse>{
      "chains", "List chains, and how far each is signed.",
      ChainFlags() + Paging(), ChainTable};
}

Command AuditCheckpointCommand() {
  const Parameters own{
      {"--dry-run", "", "dry_run",
       "Verify and print each head, and sign nothing.", Form::kSwitch},
      {"--force", "", "force", "Also sign chains that have not advanced.",
       Form::kSwitch}};
  return {"checkpoint", "Verify what is new in each chain, and sign its head.",
          ChainFlags() + own + ConnectionParameters(kAdminAddress), Checkpoint};
}

}  // namespace postern::cli
