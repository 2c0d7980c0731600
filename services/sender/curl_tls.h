#pragma once

#include <curl/curl.h>

#include "postern/v1/destination.pb.h"
#include "services/sender/egress.h"

namespace postern::sender {

// Tells a libcurl handle whom to trust, and which certificate to show. It keeps
// copies of what it needs.
void SetTls(CURL* easy, const Egress& egress, const v1::Tls& tls);

}  // namespace postern::sender
