#pragma once

#include "cli/command.h"

namespace postern::cli {

Command AuditCommands();
Command DeadLetterCommands();
Command DeliveryCommands();
Command DevCommand();
Command DiscardCommand();
Command EmitCommand();
Command EndpointCommands();
Command EventCommands();
Command ExportCommand();
Command ExportTypesCommand();
Command HoldCommands();
Command ImportCommand();
Command ImportFromCommands();
Command CheckTypeCommand();
Command ImportTypesCommand();
Command KeyCommands();
Command ListenCommand();
Command MigrateCommand();
Command PortalCommands();
Command RelayCommands();
Command SourceCommands();
Command TenantCommands();
Command TypeCommands();

}  // namespace postern::cli
