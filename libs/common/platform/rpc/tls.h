#pragma once

#include <absl/status/status.h>
#include <openssl/types.h>

#include <memory>
#include <string>
#include <string_view>

#include "libs/common/platform/settings/settings.h"

namespace grpc {
class ChannelCredentials;
class ServerCredentials;
}  // namespace grpc

namespace postern::rpc {

struct PemFile {
  // The setting or flag that named it, for errors.
  std::string_view origin;

  // Empty if none was named.
  std::string path;
};

// One end's part in TLS. A listener speaks it if it has a `cert`, and demands
// its clients' certificates if it has `authorities`. A client speaks it if it
// has `authorities`. Either way the files are read again while it runs, so a
// renewal needs no restart.
struct Tls {
  PemFile cert;
  PemFile key;
  PemFile authorities;

  // The name that a client expects of its server, if not the host it dials.
  std::string server_name;
};

Tls ListenerTls(const settings::Settings& settings);
Tls DispatcherClientTls(const settings::Settings& settings);

// Gives a connection the files as they are now. An error names the bad one.
absl::Status LoadTls(const Tls& tls, SSL& connection);

// Call it before making credentials, which accept any files and then fail every
// handshake.
absl::Status CheckTls(const Tls& tls);

std::shared_ptr<grpc::ServerCredentials> ServerCredentials(const Tls& tls);
std::shared_ptr<grpc::ChannelCredentials> ChannelCredentials(const Tls& tls);

}  // namespace postern::rpc
