#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <utility>

// Stops the program if a property does not hold. libFuzzer saves the input.
#define REQUIRE(...)                                                  \
  do {                                                                \
    if (__VA_ARGS__) break;                                           \
    std::fprintf(stderr, "%s:%d: is false: %s\n", __FILE__, __LINE__, \
                 #__VA_ARGS__);                                       \
    std::abort();                                                     \
  } while (false)

// Has libFuzzer call `function` with each input, as a string_view.
#define FUZZ_TARGET(function)                                               \
  extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) { \
    function({reinterpret_cast<const char*>(data), size});                  \
    return 0;                                                               \
  }

namespace postern::fuzz {

// Removes and returns the text before the first `separator`, or all of it.
inline std::string_view TakeUntil(char separator, std::string_view& text) {
  const size_t end = text.find(separator);
  if (end == std::string_view::npos) return std::exchange(text, {});
  return std::exchange(text, text.substr(end + 1)).substr(0, end);
}

}  // namespace postern::fuzz
