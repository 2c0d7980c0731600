#include "libs/common/platform/sandbox/frames.h"

#include <fmt/core.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstdint>
#include <cstring>

// Each message, and each frame in it, follows its size.

namespace postern::sandbox {
namespace {

constexpr uint32_t kMaxMessageBytes = 8 << 20;
constexpr size_t kMostFrames = 16;

void AppendSize(std::string& out, size_t size) {
  const auto narrow = static_cast<uint32_t>(size);
  out.append(reinterpret_cast<const char*>(&narrow), sizeof narrow);
}

// Calls `move` until all of `size` bytes have gone through it.
bool MoveAll(size_t size, auto move) {
  for (size_t done = 0; done < size;) {
    const ssize_t moved = move(done, size - done);
    if (moved == 0 || (moved < 0 && errno != EINTR)) return false;
    if (moved > 0) done += moved;
  }
  return true;
}

bool Receive(int socket, void* bytes, size_t size) {
  return MoveAll(size, [&](size_t done, size_t left) {
    return recv(socket, static_cast<char*>(bytes) + done, left, 0);
  });
}

}  // namespace

bool WriteFrames(int socket, const Frames& frames) {
  size_t size = 0;
  for (const std::string& frame : frames)
    size += sizeof(uint32_t) + frame.size();
  std::string message;
  message.reserve(sizeof(uint32_t) + size);
  AppendSize(message, size);
  for (const std::string& frame : frames) {
    AppendSize(message, frame.size());
    message += frame;
  }
  return MoveAll(message.size(), [&](size_t done, size_t left) {
    return send(socket, &message[done], left, MSG_NOSIGNAL);
  });
}

std::optional<Frames> ReadFrames(int socket) {
  uint32_t size = 0;
  if (!Receive(socket, &size, sizeof size) || size > kMaxMessageBytes)
    return std::nullopt;
  std::string message(size, '\0');
  if (!Receive(socket, message.data(), size)) return std::nullopt;
  Frames frames;
  for (std::string_view rest = message; !rest.empty();) {
    if (rest.size() < sizeof size || frames.size() == kMostFrames)
      return std::nullopt;
    std::memcpy(&size, rest.data(), sizeof size);
    rest.remove_prefix(sizeof size);
    if (size > rest.size()) return std::nullopt;
    frames.emplace_back(rest.substr(0, size));
    rest.remove_prefix(size);
  }
  return frames;
}

std::string OutOfTime() {
  return fmt::format("it ran for more than {} ms",
                     absl::ToInt64Milliseconds(kCpuLimit));
}

}  // namespace postern::sandbox
