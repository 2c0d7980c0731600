#pragma once

#include <absl/status/statusor.h>

#include "postern/v1/consumer.pb.h"
#include "postern/v1/key.pb.h"
#include "services/dispatcher/dispatcher.h"

namespace grpc {
class ServerContext;
}

namespace postern::dispatcher {

// The calls of postern.v1.ConsumerService, for one listener. A lease that is
// not the caller's to end reads as lost.
struct Consumer {
  Dispatcher& dispatcher;
  const v1::Key& caller;
  const grpc::ServerContext& context;

  absl::StatusOr<v1::ClaimResponse> Claim(
      const v1::ClaimRequest& request) const;
  absl::StatusOr<v1::AckResponse> Ack(const v1::AckRequest& request) const;
  absl::StatusOr<v1::FailResponse> Fail(const v1::FailRequest& request) const;
  absl::StatusOr<v1::ReleaseResponse> Release(
      const v1::ReleaseRequest& request) const;
  absl::StatusOr<v1::ExtendResponse> Extend(
      const v1::ExtendRequest& request) const;
};

}  // namespace postern::dispatcher
