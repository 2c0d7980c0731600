#include "cli/commands/commands.h"
#include "cli/commands/master_key.h"
#include "cli/commands/upkeep.h"
#include "libs/common/platform/process.h"

namespace postern::cli {
namespace {

Command Root() {
  Command root{
      .name = "postern",
      .summary = "Turns rows committed in PostgreSQL into signed webhooks.",
      .subcommands = {DevCommand(), ListenCommand(), EmitCommand(),
                      EndpointCommands(), EventCommands(), DeliveryCommands(),
                      TypeCommands(), PortalCommands(), AuditCommands(),
                      HoldCommands(), DiscardCommand(), TenantCommands(),
                      DeadLetterCommands(), RelayCommands(), KeyCommands(),
                      MasterKeyCommands(), MigrateCommand(), SourceCommands(),
                      ImportFromCommands()},
      .examples =
          "postern dev\n"
          "postern listen --types 'invoice.*'\n"
          "postern emit invoice.paid '{\"invoice\": 42}' --tenant acme\n"
          "postern emit --file events.jsonl\n"
          "postern events explain ID\n"
          "postern dead-letters requeue ID\n"
          "postern keys bootstrap --environment staging\n"
          "postern keys create --name billing --preset emit"};
  for (const Command& command : UpkeepCommands())
    root.subcommands.push_back(command);
  return root;
}

}  // namespace
}  // namespace postern::cli

int main(int argc, char** argv) {
  postern::InitProcess();
  return postern::cli::RunCommandLine(postern::cli::Root(), argc, argv);
}
