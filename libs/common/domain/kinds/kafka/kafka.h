#pragma once

#include "libs/common/domain/kinds/kind.h"

// Each delivery is a record in a Kafka topic, keyed by its ordering key.

namespace postern::kinds::kafka {

extern const Kind kKind;

}  // namespace postern::kinds::kafka
