#include "cli/commands/audit/verification.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "cli/commands/audit/audit.h"
#include "cli/commands/audit/files.h"
#include "cli/input.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::cli {
namespace {

using audit::ChainId;

constexpr size_t kMaxKeyFileBytes = 4 << 10;

}  // namespace

audit::ChainVerifier* Verification::VerifierOf(const ChainId& chain) {
  if (!selection_.environment().empty() &&
      selection_.environment() != chain.environment)
    return nullptr;
  if (!selection_.scopes().empty() &&
      std::ranges::count(selection_.scopes(), chain.scope) == 0)
    return nullptr;
  return &chains_.try_emplace(chain, keys_, range_).first->second;
}

absl::Status Verification::AddKeptCheckpoints(const std::string& path) {
  bool any = false;
  RETURN_IF_ERROR(ReadKeptCheckpoints(path, [&](const auto& checkpoint) {
    any = true;
    if (audit::ChainVerifier* verifier = VerifierOf(ChainId::Of(checkpoint)))
      verifier->Expect(checkpoint);
  }));
  return any ? absl::OkStatus() : Invalid("--checkpoints: {} holds none", path);
}

absl::Status Verification::AddPart(const std::string& directory, bool is_last) {
  std::map<ChainId, v1::AuditAnchor> anchors;
  bool repeated = false;
  RETURN_IF_ERROR(ReadAnchors(directory, [&](const auto& anchor) {
    repeated |= !anchors.emplace(ChainId::Of(anchor), anchor).second;
  }));
  if (repeated)
    return Invalid("{}{}: has two anchors for one chain", directory,
                   kAnchorsFile);
  RETURN_IF_ERROR(ReadCheckpoints(directory, [&](const auto& checkpoint) {
    if (audit::ChainVerifier* verifier = VerifierOf(ChainId::Of(checkpoint)))
      verifier->Expect(checkpoint);
  }));

  std::set<ChainId> begun;
  bool goes_back = false;
  const auto begin = [&](const ChainId& chain) {
    audit::ChainVerifier* verifier = VerifierOf(chain);
    if (verifier == nullptr || !begun.insert(chain).second) return verifier;
    const auto found = anchors.find(chain);
    const v1::AuditAnchor* anchor =
        found == anchors.end() ? nullptr : &found->second;
    const int64_t start = anchor == nullptr ? 0 : anchor->sequence();
    goes_back |= std::exchange(starts_[chain], start) > start;
    verifier->Begin(anchor);
    return verifier;
  };
  for (const ChainId& chain : std::views::keys(anchors)) begin(chain);
  RETURN_IF_ERROR(ReadEntries(directory, [&](const auto& record) {
    if (audit::ChainVerifier* verifier = begin(ChainId::Of(record)))
      verifier->Add(record);
  }));
  if (is_last) {
    for (const ChainId& chain : std::views::keys(chains_)) begin(chain);
  } else if (goes_back) {
    return Invalid(
        "--archive: {} is older than one before it; give them oldest first",
        directory);
  }
  return absl::OkStatus();
}

absl::Status Verification::AddExport(const std::string& directory) {
  RETURN_IF_ERROR(AddPart(directory, true));
  for (auto& [chain, verifier] : chains_) verifier.Finish();
  return absl::OkStatus();
}

absl::Status Verification::AddLive(const Client& client) {
  ASSIGN_OR_RETURN(const auto live, ListChains(client, selection_));
  for (const v1::AuditChain& chain : live) VerifierOf(ChainId::Of(chain));
  for (auto& [chain, verifier] : chains_)
    RETURN_IF_ERROR(VerifyLive(client, chain, range_, verifier));
  return absl::OkStatus();
}

absl::Status VerifyLive(const Client& client, const ChainId& chain,
                        audit::Range range, audit::ChainVerifier& verifier) {
  return ReadChain(client, chain, range.ReadFrom(), [&](const auto& page) {
    verifier.Add(page);
    return verifier.verdict().more();
  });
}

absl::StatusOr<audit::Keys> TrustedKeys(const Arguments& arguments,
                                        const Client* client) {
  std::string keys;
  for (const std::string& argument : arguments.All("--public-key")) {
    ASSIGN_OR_RETURN(
        const std::string key,
        Annotate("--public-key", ReadInput(argument, kMaxKeyFileBytes)));
    if (Trim(key).empty()) return Invalid("--public-key: is empty");
    keys += key + ",";
  }
  if (keys.empty() && client == nullptr)
    return Invalid(
        "--export: needs --public-key, since an export cannot vouch for "
        "itself");
  if (keys.empty()) {
    v1::ListAuditChainsRequest request;
    request.set_page_size(1);
    v1::ListAuditChainsResponse page;
    RETURN_IF_ERROR(client->Call(request, page));
    for (const std::string& key : page.public_keys()) keys += key + ",";
  }
  absl::StatusOr<audit::Keys> trusted = audit::Keys::Parse("", keys);
  if (trusted.ok()) return trusted;
  return Invalid(
      "--public-key: a key is 32 bytes in base64, as `postern audit keygen` "
      "prints it");
}

}  // namespace postern::cli
