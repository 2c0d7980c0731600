#pragma once

#include <cstdint>

#include "libs/common/platform/loop/loop.h"

namespace postern {

// What one bounded pass of a chore did.
struct Pass {
  loop::Progress progress = loop::Progress::kIdle;
  int64_t handled = 0;
  // False if it never looked, because it was not due or another replica was
  // running it.
  bool ran = true;
};

}  // namespace postern
