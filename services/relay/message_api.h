#pragma once

#include <grpcpp/grpcpp.h>

#include "libs/common/platform/db/database.h"
#include "libs/common/store/api_keys/authorizer.h"
#include "postern/svix/message.grpc.pb.h"
#include "services/relay/applications.h"
#include "services/relay/emitter.h"

namespace postern::relay {

// Serves postern.svix.MessageService. Its events share their commits with those
// of Emit. The arguments must outlive it.
class MessageApi final : public svix::MessageService::CallbackService {
 public:
  MessageApi(db::Database& db, api_keys::Authorizer& authorizer,
             Emitter& emitter)
      : authorizer_(authorizer), emitter_(emitter), applications_(db) {}

  grpc::ServerUnaryReactor* CreateMessage(
      grpc::CallbackServerContext* context,
      const svix::CreateMessageRequest* request,
      svix::Message* response) override;

 private:
  void Open(const rpc::Metadata& metadata,
            const svix::CreateMessageRequest& request, Emitter::Opened opened);

  api_keys::Authorizer& authorizer_;
  Emitter& emitter_;
  Applications applications_;
};

}  // namespace postern::relay
