#pragma once

#include "libs/common/domain/access/access.h"
#include "postern/v1/catalog.pb.h"
#include "postern/v1/delivery.pb.h"
#include "postern/v1/endpoint.pb.h"
#include "postern/v1/key.pb.h"

// Each takes out of a message what Check says that the caller may not see.

namespace postern::access {

void Redact(const v1::Key& caller, const Endpoint& resource,
            v1::Endpoint& endpoint);
void Redact(const v1::Key& caller, const Endpoint& resource,
            v1::Delivery& delivery);
void Redact(const v1::Key& caller, v1::EventType& type);
void Redact(const v1::Key& caller, v1::Event& event);

}  // namespace postern::access
