#pragma once

#include <cstddef>

namespace postern {

// Call first in main(). Ignores SIGPIPE, and selects the UTF-8 character type
// that libcurl needs for international host names.
void InitProcess();

// Raises the limit on open files as far as it may, and returns it.
size_t RaiseFileLimit();

}  // namespace postern
