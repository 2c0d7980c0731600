#pragma once

#include <absl/time/time.h>
#include <grpcpp/grpcpp.h>

#include <functional>

#include "libs/common/platform/db/database.h"
#include "libs/common/platform/settings/settings.h"
#include "libs/common/store/api_keys/authorizer.h"
#include "postern/v1/event.grpc.pb.h"
#include "services/relay/emitter.h"

namespace postern::relay {

// Serves postern.v1.EventService. Emit is asynchronous, since a thread for each
// call would cost more than storing its event does. The arguments must outlive
// it.
class EventApi final : public v1::EventService::WithCallbackMethod_Emit<
                           v1::EventService::Service> {
 public:
  // `on_stored` is called after each commit.
  EventApi(db::Database& db, const settings::Settings& settings,
           api_keys::Authorizer& authorizer, std::function<void()> on_stored);

  // Emit, however the call has come. It never blocks, and the arguments must
  // live until `done` is called.
  void Store(const rpc::Metadata& metadata, const v1::EmitRequest& request,
             v1::EmitResponse& response,
             std::function<void(const absl::Status&)> done);

  Emitter& emitter() { return emitter_; }

  using WithCallbackMethod_Emit::Emit;
  grpc::ServerUnaryReactor* Emit(grpc::CallbackServerContext* context,
                                 const v1::EmitRequest* request,
                                 v1::EmitResponse* response) override;

  grpc::Status EmitBatch(grpc::ServerContext* context,
                         const v1::EmitBatchRequest* request,
                         v1::EmitBatchResponse* response) override;

 private:
  db::Database& db_;
  const absl::Duration patience_;
  api_keys::Authorizer& authorizer_;
  const std::function<void()> on_stored_;
  Emitter emitter_;
};

}  // namespace postern::relay
