#pragma once

namespace postern {

// Call first in main(). Ignores SIGPIPE, and selects the UTF-8 character type
// that libcurl needs for international host names.
void InitProcess();

}  // namespace postern
