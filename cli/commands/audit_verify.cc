#include <absl/status/statusor.h>
#include <absl/strings/numbers.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/calls.h"
#include "cli/commands/audit.h"
#include "cli/config.h"
#include "cli/input.h"
#include "cli/lines.h"
#include "cli/request.h"
#include "cli/terminal.h"
#include "libs/common/domain/audit/format.h"
#include "libs/common/domain/audit/verifier.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/proto_json.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "postern/v1/audit_chain.pb.h"

namespace postern::cli {
namespace {

constexpr size_t kMaxKeyFileBytes = 4 << 10;

// The parser would let a line repeat a field, or spell it another way, and so
// show a reader text that no hash covers.
template <typename Item>
absl::Status CheckFieldsAreExact(std::string_view json) {
  static const std::vector<std::string> kPointers = [] {
    std::vector<std::string> pointers;
    pointers.reserve(Item::descriptor()->field_count());
    for (int i = 0; i < Item::descriptor()->field_count(); ++i)
      pointers.push_back("/" + Item::descriptor()->field(i)->name());
    return pointers;
  }();
  if (std::ranges::none_of(json::Find(json, kPointers),
                           &std::string_view::empty) &&
      std::ranges::count(json::Redact(json, kPointers), ':') ==
          std::ssize(kPointers))
    return absl::OkStatus();
  return Invalid("must have each of its fields once, as an export names them");
}

// Gives `handle` each line of a file as a message, and returns their number.
template <typename Item>
absl::StatusOr<int64_t> ReadItems(const std::string& path, auto handle) {
  const auto in_file = [&](const absl::Status& status) {
    return Annotate(path, status);
  };
  int64_t count = 0;
  RETURN_IF_ERROR(ReadJsonLines(
      path,
      [&](int64_t number, std::string_view json) {
        Item item;
        RETURN_IF_ERROR(in_file(AtLine(number, FromJson(json, item))));
        RETURN_IF_ERROR(
            in_file(AtLine(number, CheckFieldsAreExact<Item>(json))));
        handle(item);
        ++count;
        return absl::OkStatus();
      },
      in_file));
  return count;
}

// The chains that one run checks.
class Audit {
 public:
  Audit(audit::Keys keys, v1::ListAuditChainsRequest selection, int64_t from)
      : keys_(std::move(keys)), selection_(std::move(selection)), from_(from) {}

  // Null if the chain is not selected.
  audit::ChainVerifier* VerifierOf(const auto& item) {
    if (!selection_.environment().empty() &&
        selection_.environment() != item.environment())
      return nullptr;
    if (!selection_.scopes().empty() &&
        std::ranges::count(selection_.scopes(), item.scope()) == 0)
      return nullptr;
    return &chains_.try_emplace(audit::ChainId::Of(item), keys_, from_)
                .first->second;
  }

  absl::StatusOr<int64_t> Expect(const std::string& path) {
    return ReadItems<v1::AuditCheckpoint>(path, [&](const auto& checkpoint) {
      if (audit::ChainVerifier* verifier = VerifierOf(checkpoint))
        verifier->Expect(checkpoint);
    });
  }

  absl::Status CheckExport(const std::string& directory) {
    RETURN_IF_ERROR(Expect(directory + kCheckpointsFile).status());
    RETURN_IF_ERROR(
        ReadItems<v1::AuditRecord>(directory + kEntriesFile, [&](const auto&
                                                                     record) {
          audit::ChainVerifier* verifier = VerifierOf(record);
          if (verifier != nullptr && (from_ == 1 || record.sequence() >= from_))
            verifier->Add(record);
        }).status());
    for (auto& [chain, verifier] : chains_) verifier.Finish();
    return absl::OkStatus();
  }

  // A chain that only an outside checkpoint knows of is checked too.
  absl::Status CheckLive(const Client& client) {
    RETURN_IF_ERROR(ForEachPage<v1::ListAuditChainsResponse>(
        client, selection_, [&](const auto& page) {
          for (const v1::AuditChain& chain : page.chains()) VerifierOf(chain);
          return absl::OkStatus();
        }));
    for (auto& entry : chains_) {
      RETURN_IF_ERROR(
          ReadChain(client, entry.first, from_, [&](const auto& page) {
            entry.second.Add(page);
            return !entry.second.broken();
          }));
    }
    return absl::OkStatus();
  }

  absl::Status Report(const Arguments& arguments) const {
    std::set<std::string> scopes;
    int broken = 0;
    for (const auto& [chain, verifier] : chains_) {
      RETURN_IF_ERROR(Write(arguments.json
                                ? JsonLine(chain, verifier.verdict())
                                : TextLine(chain, verifier.verdict())));
      scopes.insert(chain.scope);
      broken += verifier.broken() ? 1 : 0;
    }
    if (broken > 0)
      return FoundFault(
          fmt::format("{} of {} chains are broken", broken, chains_.size()));
    RETURN_IF_ERROR(CheckFound(arguments, scopes));
    const bool checked_any =
        std::ranges::any_of(chains_, [](const auto& entry) {
          return entry.second.verdict().verified_through() > 0;
        });
    return checked_any ? absl::OkStatus()
                       : Invalid("--from: no chain is that long");
  }

 private:
  static std::string JsonLine(const audit::ChainId& chain,
                              const v1::VerifyAuditChainResponse& verdict) {
    return fmt::format(
        R"({{"environment":{},"scope":{},"verified_through":"{}","signed_through":"{}"{}}})"
        "\n",
        json::Quote(chain.environment), json::Quote(chain.scope),
        verdict.verified_through(), verdict.signed_through(),
        verdict.has_fault()
            ? R"(,"fault":)" + ToJson(verdict.fault(), Defaults::kShow)
            : "");
  }

  std::string TextLine(const audit::ChainId& chain,
                       const v1::VerifyAuditChainResponse& verdict) const {
    const std::string name = Escape(chain.environment + " " + chain.scope);
    if (verdict.has_fault())
      return fmt::format("{}: {}\n", name, FaultText(verdict.fault()));
    if (verdict.verified_through() == 0)
      return fmt::format("{}: has no entries from {} on\n", name, from_);
    return fmt::format(
        "{}: whole from {} through {}, {}\n", name, from_,
        verdict.verified_through(),
        verdict.signed_through() == 0
            ? "but not signed"
            : fmt::format("signed through {}", verdict.signed_through()));
  }

  const audit::Keys keys_;
  const v1::ListAuditChainsRequest selection_;
  const int64_t from_;
  std::map<audit::ChainId, audit::ChainVerifier> chains_;
};

// The public keys that were given. If there are none, and a live service is
// being checked, the keys that the service trusts.
absl::StatusOr<audit::Keys> TrustedKeys(const Arguments& arguments,
                                        const std::optional<Client>& client) {
  std::string keys;
  for (const std::string& argument : arguments.All("--public-key")) {
    ASSIGN_OR_RETURN(
        const std::string key,
        Annotate("--public-key", ReadInput(argument, kMaxKeyFileBytes)));
    if (Trim(key).empty()) return Invalid("--public-key: is empty");
    keys += key + ",";
  }
  if (keys.empty() && !client)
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

absl::Status Verify(const Arguments& arguments) {
  v1::ListAuditChainsRequest selection;
  RETURN_IF_ERROR(FillRequest(arguments, selection));
  int64_t from = 0;
  if (!absl::SimpleAtoi(arguments.Get("--from").value_or("1"), &from) ||
      from < 1)
    return Invalid("--from: must be a sequence, from 1");
  const std::optional<std::string> directory = arguments.Get("--export");
  std::optional<Client> client;
  if (!directory) {
    ASSIGN_OR_RETURN(client, Connect(arguments, kAdminAddress));
  }
  ASSIGN_OR_RETURN(audit::Keys keys, TrustedKeys(arguments, client));

  Audit audit(std::move(keys), selection, from);
  for (const std::string& path : arguments.All("--checkpoints")) {
    ASSIGN_OR_RETURN(const int64_t count, audit.Expect(path));
    if (count == 0) return Invalid("--checkpoints: {} holds none", path);
  }
  RETURN_IF_ERROR(directory ? audit.CheckExport(*directory)
                            : audit.CheckLive(*client));
  return audit.Report(arguments);
}

}  // namespace

Command AuditVerifyCommand() {
  const Parameters own{
      {"--from", "N", "", "Start at this sequence. Default: 1."},
      {"--public-key", "KEY", "",
       "A key to trust, or @FILE. Repeatable. Default: admin's.",
       Form::kRepeated},
      {"--checkpoints", "FILE", "",
       "Checkpoints kept elsewhere, which the chains must match.",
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
