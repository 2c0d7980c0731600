#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What a service and its postern-sandbox say to each other. A request begins
// with the name of an operation. A reply begins with kOk or kError, and the
// microseconds of CPU that the user's code took.

namespace postern::sandbox {

using Frames = std::vector<std::string>;

inline constexpr std::string_view kOk = "ok";
inline constexpr std::string_view kError = "error";

// These hold for one evaluation.
inline constexpr absl::Duration kCpuLimit = absl::Milliseconds(250);
inline constexpr size_t kMemoryLimit = 64 << 20;

// Gives a request to a sandbox, and returns the rest of its reply. The error is
// INVALID_ARGUMENT if the user's code is at fault, and says how.
using Call = std::function<absl::StatusOr<Frames>(const Frames&)>;

// Each of these fails if the other side has gone, or says far too much.
bool WriteFrames(int socket, const Frames& frames);
std::optional<Frames> ReadFrames(int socket);

// What to say of code that has used up its time.
std::string OutOfTime();

}  // namespace postern::sandbox
