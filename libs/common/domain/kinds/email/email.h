#pragma once

#include "libs/common/domain/kinds/kind.h"

// Each notice about a failing endpoint is a mail to its tenant's contact.

namespace postern::kinds::email {

extern const Kind kKind;

}  // namespace postern::kinds::email
