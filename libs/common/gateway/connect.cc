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

#include "libs/common/domain/access/access.h"
#include "libs/common/gateway/metadata.h"
#include "libs/common/platform/json/message.h"
#include "libs/common/platform/rpc/rpc.h"
#include "libs/common/platform/service/rpc_timer.h"
#include "libs/common/platform/service/service.h"
#include "libs/common/platform/status.h"
#include "postern/v1/consumer.pb.h"

namespace postern::gateway {
namespace {

namespace pb = google::protobuf;

constexpr const char* kProto = "application/proto";

// A portal's requests get a lower limit, because its user is untrusted and a
// request can take a hundred times its size once it is parsed.
constexpr size_t kPortalRequestBytes = 512 << 10;
// A long poll keeps the room that its request took for as long as it waits.
constexpr size_t kPollRequestBytes = 16 << 10;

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

// One request, on its way to a response. Each step starts the next, and
// whoever is to run that keeps the call alive.
class ConnectCall : public std::enable_shared_from_this<ConnectCall> {
 public:
  ConnectCall(const Shared& shared, const pb::MethodDescriptor& method,
              http::Exchange& exchange)
      : shared_(shared),
        exchange_(exchange),
        type_(exchange.request().MediaType()),
        rpc_(method) {}

  // The key is checked before the body is read. The owning service checks it
  // too, but by then a stranger's megabytes would have been stored and parsed.
  void Authenticate() {
    if (type_ != http::kJson && type_ != kProto)
      return Refuse(
          {Invalid("content-type: must be {} or {}", http::kJson, kProto),
           415});
    const absl::StatusOr<rpc::Credential> credential =
        rpc::CredentialIn(exchange_.request().Header("authorization"));
    if (!credential.ok()) return Refuse({credential.status()});
    secret_ = credential->secret;
    shared_.keys.Authenticate(secret_, Then(&ConnectCall::Read));
  }

 private:
  template <typename... Arguments>
  std::function<void(Arguments...)> Then(
      void (ConnectCall::*step)(Arguments...)) {
    return std::bind_front(step, shared_from_this());
  }

  void Read(const absl::StatusOr<access::Caller>& caller) {
    if (!caller.ok()) return Refuse({caller.status()});
    size_t limit = service::kMaxRequestBytes;
    if (access::IsCustomer(**caller)) limit = kPortalRequestBytes;
    if (IsLongPoll(rpc_.method)) limit = kPollRequestBytes;
    exchange_.ReadBody(limit, Then(&ConnectCall::Forward));
  }

  void Forward(const http::Refusal& unread) {
    if (!unread.error.ok()) return Refuse(unread);
    if (const absl::Status fault = Decode(); !fault.ok())
      return Refuse({fault});
    // Only gRPC can keep to a deadline.
    if (const auto* event = dynamic_cast<v1::EmitRequest*>(rpc_.request.get());
        event != nullptr && shared_.emit && !preamble_.timeout)
      return EmitHere(*event);
    preamble_.GiveTo(rpc_.context);
    if (IsLongPoll(rpc_.method))
      cancel_.emplace(exchange_.abandoned(),
                      [this] { rpc_.context.TryCancel(); });
    shared_.upstreams.Call(rpc_, Then(&ConnectCall::Finish));
  }

  absl::Status Decode() {
    const http::Request& request = exchange_.request();
    ASSIGN_OR_RETURN(preamble_, Preamble::Of(request, shared_.proxies));
    if (type_ == http::kJson)
      return json::ReadMessage(request.body, *rpc_.request);
    if (rpc_.request->ParseFromString(request.body)) return absl::OkStatus();
    return Invalid("body: is not a {}", rpc_.request->GetTypeName());
  }

  void EmitHere(const v1::EmitRequest& event) {
    metadata_ = preamble_.View();
    shared_.emit(
        metadata_, event, dynamic_cast<v1::EmitResponse&>(*rpc_.response),
        [self = shared_from_this(),
         began = std::chrono::steady_clock::now()](const absl::Status& status) {
          service::RecordRpc(self->rpc_.method, status, began);
          self->Finish(status);
        });
  }

  void Finish(const absl::Status& status) {
    cancel_.reset();
    if (absl::IsCancelled(status))
      return Refuse({absl::UnavailableError("this gateway is stopping")});
    if (!status.ok()) return Refuse({status});
    exchange_.Compute(rpc_.response->ByteSizeLong(),
                      Then(&ConnectCall::Encode));
  }

  void Encode() {
    const pb::Message& answer = *rpc_.response;
    std::string body;
    const bool encoded =
        type_ == kProto ? answer.SerializeToString(&body)
                        : pb::util::MessageToJsonString(answer, &body).ok();
    if (!encoded)
      return Refuse(
          {absl::InternalError("the response has no form in " + type_)});
    http::Response response(200, std::move(body), type_);
    response.if_lost = Undoing(answer, shared_.upstreams, secret_);
    Respond(std::move(response));
  }

  void Refuse(const http::Refusal& refusal) { Respond(http::Refuse(refusal)); }

  void Respond(http::Response response) {
    response.headers.emplace_back("Cache-Control", "no-store");
    exchange_.Respond(std::move(response));
  }

  const Shared shared_;
  http::Exchange& exchange_;
  const std::string type_;
  std::string secret_;
  Preamble preamble_;
  rpc::Metadata metadata_;
  Rpc rpc_;
  std::optional<std::stop_callback<std::function<void()>>> cancel_;
};

}  // namespace

void ServeConnect(const Shared& shared, const pb::MethodDescriptor& method,
                  http::Exchange& exchange) {
  std::make_shared<ConnectCall>(shared, method, exchange)->Authenticate();
}

}  // namespace postern::gateway
