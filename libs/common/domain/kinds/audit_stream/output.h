#pragma once

#include <absl/status/status.h>

#include <string_view>
#include <vector>

#include "postern/internal/v1/secrets.pb.h"
#include "postern/v1/audit.pb.h"
#include "postern/v1/endpoint.pb.h"

// Decides which entries leave, and with which fields.

namespace postern::kinds::audit_stream {

// Tidies and checks `output`, and moves its key into `secrets`.
absl::Status ConfigureOutput(v1::AuditOutput& output,
                             internal::v1::EndpointSecrets& secrets);

// Whether it sends less than every entry, whole.
bool Filters(const v1::AuditOutput& output);

// What is sent in place of `entries`, which are in order and of one chain.
std::vector<v1::AuditEntry> ApplyOutput(const v1::AuditOutput& output,
                                        std::string_view hash_key,
                                        std::vector<v1::AuditEntry> entries);

}  // namespace postern::kinds::audit_stream
