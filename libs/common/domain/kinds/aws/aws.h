#pragma once

#include "libs/common/domain/kinds/kind.h"

// Each delivery is one call of an AWS service, which the dispatcher signs with
// the endpoint's own access key.

namespace postern::kinds::aws {

extern const Kind kSqs;
extern const Kind kSns;
extern const Kind kEventBridge;
extern const Kind kS3;

}  // namespace postern::kinds::aws
