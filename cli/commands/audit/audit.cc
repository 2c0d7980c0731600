#include "cli/commands/audit/audit.h"

#include "cli/calls.h"
#include "cli/commands/commands.h"
#include "cli/commands/rpc.h"
#include "cli/terminal.h"
#include "libs/common/platform/status.h"
#include "postern/v1/audit.pb.h"

namespace postern::cli {
namespace {

Command Append() {
  return Rpc<v1::AppendAuditEntryRequest, v1::AuditEntry>{
      "append",
      "Append an entry.",
      {{"ACTION", "", "entry.action", "What was done, such as user.invite."},
       {"--actor", "SUBJECT", "entry.actor",
        "Who did it, as an id such as user:42.", Form::kValue, true},
       {"--target", "SUBJECT", "entry.target",
        "What it was done to, as an id."},
       {"--scope", "SCOPE", "entry.scope",
        "tenant:ID, environment or platform. Default: the key's."},
       {"--actor-label", "TEXT", "entry.actor_label",
        "The actor's name. Erasable."},
       {"--target-label", "TEXT", "entry.target_label",
        "The target's name. Erasable."},
       {"--ip", "ADDRESS", "entry.ip", "The actor's address. Erasable."},
       {"--context", "JSON", "entry.context", "Anything else. Erasable."},
       {"--idempotency-key", "KEY", "entry.idempotency_key",
        "A repeat with this key returns the first entry."},
       {"--occurred-at", "TIME", "entry.occurred_at",
        "An RFC 3339 time, or an age like 2h. Default: now.",
        Form::kPastTime}}};
}

Command ListEntries() {
  const Parameters filter{
      {"--scope", "SCOPE", "scope", "Only this chain's entries."},
      {"--actor", "SUBJECT", "actor", "Only this actor's."},
      {"--action", "ACTION", "action",
       "Only this action, or a prefix like a.*."},
      {"--target", "SUBJECT", "target", "Only those with this target."},
      {"--since", "TIME", "since",
       "Only from this RFC 3339 time on, or an age like 2h.", Form::kPastTime},
      {"--until", "TIME", "until",
       "Only before this RFC 3339 time, or an age like 2h.", Form::kPastTime}};
  return Rpc<v1::ListAuditEntriesRequest, v1::ListAuditEntriesResponse>{
      .name = "list",
      .summary = "List entries, newest first.",
      .parameters = filter + Paging(),
      .view = Table({"recorded_at", "scope", "sequence", "actor", "actor_label",
                     "action", "target"}),
      .call = CallUntilFull};
}

std::string Erasure(const google::protobuf::Message& response) {
  return dynamic_cast<const v1::EraseAuditSubjectResponse&>(response).erased()
             ? "Erased.\n"
             : "Nothing to erase: no personal field of this subject is "
               "readable. Check its spelling.\n";
}

absl::Status Keygen(const Arguments& arguments) {
  const std::string signing_key = audit::Keys::Generate();
  ASSIGN_OR_RETURN(const audit::Keys keys, audit::Keys::Parse(signing_key, ""));
  const std::string public_key = keys.PublicKeys().front();
  return Write(
      arguments.json
          ? fmt::format("{{\"signing_key\":\"{}\",\"public_key\":\"{}\"}}\n",
                        signing_key, public_key)
          : Align({{"signing_key", signing_key}, {"public_key", public_key}}));
}

}  // namespace

Command AuditCommands() {
  return {
      .name = "audit",
      .summary = "Write, read and verify the audit log.",
      .subcommands =
          {Append(),
           ListEntries(),
           AuditChainsCommand(),
           AuditCheckpointCommand(),
           AuditVerifyCommand(),
           AuditExportCommand(),
           AuditArchiveCommand(),
           Rpc<v1::EraseAuditSubjectRequest, v1::EraseAuditSubjectResponse>{
               "erase",
               "Make a subject's personal fields unreadable for good.",
               {{"SUBJECT", "", "subject",
                 "An actor or a target, such as user:42."}},
               Erasure},
           {"keygen",
            "Print a new key for audit_signing_key, and its public key.",
            {},
            Keygen}},
      .examples =
          "postern audit append user.invite --actor user:42 --target user:43\n"
          "postern audit list --action 'postern.key.*' --since 24h\n"
          "postern audit chains\n"
          "postern audit checkpoint --dry-run\n"
          "postern audit verify --scope tenant:acme\n"
          "postern audit verify --export audit --public-key @audit.pub\n"
          "postern audit verify --archive 2029 --archive 2030\n"
          "postern audit export audit\n"
          "postern audit archive 2030 --before 90d --dry-run\n"
          "postern audit erase user:42\n"
          "postern audit keygen"};
}

}  // namespace postern::cli
