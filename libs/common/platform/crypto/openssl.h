#pragma once

#include <openssl/err.h>
#include <openssl/evp.h>
#include <spdlog/spdlog.h>

#include <cstdlib>
#include <memory>
#include <source_location>
#include <string>
#include <string_view>

// Helpers for calling OpenSSL, for this folder's sources alone.

namespace postern::crypto {

// For calls that no input can make fail, only a lack of memory or a broken
// installation. Going on would risk a weak key or an unsigned request.
template <typename Result>
Result Require(Result result,
               std::source_location call = std::source_location::current()) {
  if (result) return result;
  spdlog::critical("OpenSSL failed in {}: {}", call.function_name(),
                   ERR_error_string(ERR_get_error(), nullptr));
  std::abort();
}

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

inline const unsigned char* In(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

inline unsigned char* Out(char* bytes) {
  return reinterpret_cast<unsigned char*>(bytes);
}

}  // namespace postern::crypto
