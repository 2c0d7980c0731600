#pragma once

#include "libs/common/domain/kinds/kind.h"

// Each delivery is a persistent message to a RabbitMQ exchange.

namespace postern::kinds::rabbitmq {

extern const Kind kKind;

}  // namespace postern::kinds::rabbitmq
