#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace postern::crypto {

// From the operating system's generator, so fit for secrets.
std::string RandomBytes(size_t count);

// 32 raw bytes.
std::string Sha256(std::string_view data);

// Takes the same time wherever the two differ.
bool SecretsEqual(std::string_view a, std::string_view b);

}  // namespace postern::crypto
