#pragma once

#include "libs/common/domain/kinds/kind.h"

// The host's own listeners claim the endpoint's deliveries from the dispatcher.

namespace postern::kinds::pull {

extern const Kind kKind;

}  // namespace postern::kinds::pull
