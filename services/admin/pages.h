#pragma once

#include <functional>
#include <string_view>

#include "libs/common/platform/http/message.h"
#include "libs/common/platform/settings/settings.h"

namespace postern::admin {

// Returns what answers with the console, the portal or one of their files. It
// reads them now, from ../share/postern/console beside the program.
std::function<http::Response(const http::Request&)> LoadPages(
    const settings::Settings& settings, std::string_view logo_url);

}  // namespace postern::admin
