#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>

#include "libs/common/platform/loop/loop.h"

namespace grpc::experimental {
class ServerInterceptorFactoryInterface;
}

namespace postern::service {

// Bounds the memory of gRPC messages that have not arrived in full. gRPC reads
// a message whole before its size or its key is checked, and its own quota ends
// calls at random, or sometimes none.
//
// So this compares the bytes that each connection has received with those that
// have reached a handler. When too many have not, it closes the connections
// that hold the most. It must outlive the server.
class Intake {
 public:
  Intake();

  // What the server must run for each call.
  std::unique_ptr<grpc::experimental::ServerInterceptorFactoryInterface>
  Interceptor();

  // Begins to watch the connections to a port.
  void Start(int port);

  // The bytes that have reached a handler, by the client's port. Clients that
  // have the same port count as one.
  using Ledger = std::array<std::atomic<int64_t>, 1 << 16>;

 private:
  loop::Progress Check();

  const std::unique_ptr<Ledger> handled_ = std::make_unique<Ledger>();
  int port_ = 0;
  // The process's size when little was last found unfinished, and until when
  // that size is taken to mean the same.
  int64_t calm_bytes_ = 0;
  std::chrono::steady_clock::time_point calm_until_;
  loop::Loop loop_;
};

}  // namespace postern::service
