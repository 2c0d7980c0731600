#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string>

namespace postern::mysql {

// The parts of mysql://user:password@host:port/database?name=value.
struct Url {
  enum class Tls : uint8_t { kDisabled, kPreferred, kRequired, kVerified };

  // An error names the parameter at fault, and never quotes a value.
  static absl::StatusOr<Url> Parse(const std::string& text);

  std::string user;
  std::string password;
  std::string host;
  int port = 3306;
  std::string database;
  // A Unix socket, in place of the host and port.
  std::string socket;
  Tls tls = Tls::kPreferred;
  // A file of authorities, in place of the system's.
  std::string authorities;
};

}  // namespace postern::mysql
