#pragma once

#include "libs/common/platform/settings/settings.h"

namespace httplib {
class Server;
}

namespace postern::admin {

// Answers every GET with the console, the portal or one of their files. It
// reads them now, from ../share/postern/console beside the program.
void ServePages(const settings::Settings& settings, httplib::Server& server);

}  // namespace postern::admin
