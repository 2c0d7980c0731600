#include "libs/common/gateway/connect.h"

#include <absl/status/statusor.h>
#include <absl/time/time.h>
#include <google/protobuf/util/json_util.h>

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>

#include "libs/common/gateway/metadata.h"
#include "libs/common/platform/json/message.h"
#include "libs/common/platform/rpc/rpc.h"
#include "libs/common/platform/service/rpc_timer.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/answers/keeper.h"
#include "postern/v1/consumer.pb.h"

namespace postern::gateway {
namespace {

namespace pb = google::protobuf;

constexpr const char* kProto = "application/proto";

// A listener can go while its deliveries are on their way. This returns a
// function that releases them, so that they need not wait for their leases to
// end.
std::function<void()> Undoing(const pb::Message& answer, Upstreams& upstreams,
                              const std::string& secret) {
  const auto* claim = dynamic_cast<const v1::ClaimResponse*>(&answer);
  if (claim == nullptr || claim->deliveries().empty()) return nullptr;
  v1::ReleaseRequest request;
  for (const v1::ClaimedDelivery& delivery : claim->deliveries())
    request.add_leases(delivery.lease());
  return [&upstreams, request, secret] {
    const auto release = std::make_shared<Rpc>(
        rpc::MethodTaking(*v1::ReleaseRequest::descriptor()));
    release->request->CopyFrom(request);
    rpc::PrepareCall(release->context, secret, absl::Seconds(5));
    upstreams.Call(*release, [release](const absl::Status& /*ignored*/) {});
  };
}

class ConnectCall final : public HttpCall {
 public:
  using HttpCall::HttpCall;

  void StartIfUnderstood() {
    if (type_ == http::kJson || type_ == kProto) return Start();
    Refuse(
        {Invalid("content-type: must be {} or {}", http::kJson, kProto), 415});
  }

 private:
  void Forward() override {
    if (const absl::Status fault = Decode(); !fault.ok()) return Finish(fault);
    // Only gRPC can keep to a deadline.
    if (const auto* event = dynamic_cast<v1::EmitRequest*>(rpc_->request.get());
        event != nullptr && shared_.emit && !preamble_.timeout)
      return EmitHere(*event);
    preamble_.GiveTo(rpc_->context);
    if (IsLongPoll(method_))
      cancel_.emplace(exchange_.abandoned(),
                      [this] { rpc_->context.TryCancel(); });
    shared_.upstreams.Call(*rpc_, Then(&ConnectCall::Called));
  }

  absl::Status Decode() {
    const http::Request& request = exchange_.request();
    ASSIGN_OR_RETURN(preamble_, Preamble::Of(request, shared_.proxies));
    for (auto [key, end] = request.headers.equal_range(answers::kKeyMetadata);
         key != end; ++key) {
      RETURN_IF_ERROR(answers::CheckKey(key->second));
      preamble_.metadata.emplace_back(*key);
    }
    if (type_ == http::kJson)
      return json::ReadMessage(request.body, *rpc_->request);
    if (rpc_->request->ParseFromString(request.body)) return absl::OkStatus();
    return Invalid("body: is not a {}", rpc_->request->GetTypeName());
  }

  void EmitHere(const v1::EmitRequest& event) {
    metadata_ = preamble_.View();
    began_ = std::chrono::steady_clock::now();
    shared_.emit(metadata_, event,
                 dynamic_cast<v1::EmitResponse&>(*rpc_->response),
                 Then(&ConnectCall::Emitted));
  }

  void Emitted(const absl::Status& status) {
    service::RecordRpc(method_, status, began_);
    Finish(status);
  }

  void Called(const absl::Status& status) {
    cancel_.reset();
    Finish(status);
  }

  http::Response Encode(const pb::Message& answer) override {
    std::string body;
    const bool encoded =
        type_ == kProto ? answer.SerializeToString(&body)
                        : pb::util::MessageToJsonString(answer, &body).ok();
    if (!encoded)
      return http::Refuse(
          {absl::InternalError("the response has no form in " + type_)});
    http::Response response(200, std::move(body), type_);
    response.if_lost = Undoing(answer, shared_.upstreams, secret_);
    return response;
  }

  http::Response Encode(const http::Refusal& refusal) override {
    return http::Refuse(refusal);
  }

  const std::string type_ = exchange_.request().MediaType();
  Preamble preamble_;
  rpc::Metadata metadata_;
  std::chrono::steady_clock::time_point began_;
  std::optional<std::stop_callback<std::function<void()>>> cancel_;
};

}  // namespace

void ServeConnect(const Shared& shared, const pb::MethodDescriptor& method,
                  http::Exchange& exchange) {
  std::make_shared<ConnectCall>(shared, method, exchange)->StartIfUnderstood();
}

}  // namespace postern::gateway
