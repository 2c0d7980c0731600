#pragma once

#include <absl/status/status.h>
#include <absl/time/time.h>

#include <cstddef>

#include "libs/common/domain/ids.h"
#include "libs/common/domain/kinds/kind.h"
#include "postern/internal/v1/lease.pb.h"
#include "postern/v1/endpoint.pb.h"

// What a sender needs beside a URL in order to reach a destination.

namespace postern::kinds {

// A client certificate counts as expiring for this long before its end.
inline constexpr absl::Duration kCertificateWarning = absl::Hours(14 * 24);

// Keeps a draft's credentials, and checks its `tls` and `login`. `has_tls` says
// whether its URL asks for TLS.
absl::Status ConfigureConnection(const Draft& draft, bool has_tls);

// Infinite if it has no client certificate.
absl::Time CertificateExpiry(const v1::Endpoint& endpoint);

// What a lease that includes the endpoint spends on its connection, in bytes
// and their like in time. Zero if it needs none.
size_t ConnectionCost(const v1::Endpoint& endpoint);

// It may sign an assertion, so call it outside any transaction.
internal::v1::Connection ConnectionOf(EndpointId id,
                                      const Destination& destination);

}  // namespace postern::kinds
