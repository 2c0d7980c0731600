#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// A term stands for one value that an event can be found by. Terms are stored,
// so the way that they are made is frozen.

namespace postern::events {

inline constexpr size_t kTermValueBytes = 255;

// `scope` is an environment or a tenant's key.
int64_t TermOf(std::string_view scope, std::string_view value);

// The terms of the strings and numbers at `pointers`, or in arrays there. Each
// value has one for the event's tenant and one for its environment. Nothing in
// `redact` has any.
std::vector<int64_t> TermsOf(std::string_view tenant_key,
                             std::string_view payload,
                             std::span<const std::string> pointers,
                             std::span<const std::string> redact);

}  // namespace postern::events
