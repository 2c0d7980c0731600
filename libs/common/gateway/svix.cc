#include "libs/common/gateway/svix.h"

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "libs/common/domain/svix/json.h"
#include "libs/common/gateway/metadata.h"
#include "libs/common/gateway/svix_errors.h"
#include "libs/common/gateway/svix_routes.h"
#include "libs/common/platform/crypto/hash.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/answers/keeper.h"
#include "postern/svix/application.pb.h"
#include "postern/svix/message.pb.h"

namespace postern::gateway {
namespace {

namespace pb = google::protobuf;

http::Response NoContent() {
  http::Response response;
  response.status = 204;
  return response;
}

class SvixCall final : public HttpCall {
 public:
  SvixCall(const Shared& shared, Route route, http::Exchange& exchange)
      : HttpCall(shared, *route.rpc, exchange), route_(std::move(route)) {}

 private:
  void Forward() override {
    if (const absl::Status fault = Decode(); !fault.ok()) return Finish(fault);
    const auto* message =
        dynamic_cast<svix::CreateMessageRequest*>(rpc_->request.get());
    if (message == nullptr || !message->body().has_application())
      return Send(Finishing());
    message_ = std::make_unique<svix::CreateMessageRequest>(*message);
    Send(Then(&SvixCall::MakeApplicationIfMissing));
  }

  absl::Status Decode() {
    const http::Request& request = exchange_.request();
    ASSIGN_OR_RETURN(preamble_, Preamble::Of(request, shared_.proxies));
    return ReadRoute(route_, request, *rpc_->request);
  }

  // Svix heeds an idempotency key only on a POST, and keeps it to one path.
  void Send(Upstreams::Done done) {
    const http::Request& request = exchange_.request();
    const std::string_view key = request.Header(answers::kKeyMetadata);
    if (request.method == "POST" && !key.empty())
      rpc_->context.AddMetadata(
          answers::kKeyMetadata,
          ToHex(crypto::Sha256(fmt::format("{} {} {}", request.path.size(),
                                           request.path, key))));
    preamble_.GiveTo(rpc_->context);
    shared_.upstreams.Call(*rpc_, std::move(done));
  }

  // The relay takes messages, but only admin makes applications.
  void MakeApplicationIfMissing(const absl::Status& status) {
    if (!absl::IsNotFound(status)) return Finish(status);
    const pb::MethodDescriptor& create =
        rpc::MethodTaking(*svix::CreateApplicationRequest::descriptor());
    if (!shared_.Takes(create))
      return Finish(Invalid("application: only admin's port can make one"));
    if (message_->body().application().uid() != message_->app_id())
      return Finish(Invalid("application.uid: must be the one in the path"));
    rpc_ = std::make_unique<Rpc>(create);
    auto& request =
        dynamic_cast<svix::CreateApplicationRequest&>(*rpc_->request);
    request.set_get_if_exists(true);
    *request.mutable_body() = message_->body().application();
    preamble_.GiveTo(rpc_->context);
    shared_.upstreams.Call(*rpc_, Then(&SvixCall::SendMessageAgain));
  }

  void SendMessageAgain(const absl::Status& status) {
    if (absl::IsInvalidArgument(status))
      return Finish(Invalid("application.{}", Message(status)));
    if (!status.ok()) return Finish(status);
    rpc_ = std::make_unique<Rpc>(method_);
    rpc_->request = std::move(message_);
    Send(Finishing());
  }

  http::Response Encode(const pb::Message& answer) override {
    int status = 0;
    if (const auto* field =
            answer.GetDescriptor()->FindFieldByName("http_status"))
      status = answer.GetReflection()->GetInt32(answer, field);
    if (status == 0)
      status = method_.options().GetExtension(svix::route).status();
    if (status == 204) return NoContent();
    return {status == 0 ? 200 : status, svix::WriteAnswer(answer), http::kJson};
  }

  http::Response Encode(const http::Refusal& refusal) override {
    return SvixError(refusal, route_);
  }

  const Route route_;
  Preamble preamble_;
  // A message that brings its application, until it is sent again.
  std::unique_ptr<svix::CreateMessageRequest> message_;
};

}  // namespace

void ServeSvix(const Shared& shared, http::Exchange& exchange) {
  const http::Request& request = exchange.request();
  const std::string path = request.escaped_path.substr(kSvixPrefix.size());
  const std::string method = request.method == "HEAD" ? "GET" : request.method;
  if (method == "GET" &&
      (path == "health" || path == "health/" || path == "health/ping"))
    return exchange.Respond(NoContent());

  if (std::optional<Route> route = RouteAt(method, path);
      route && shared.Takes(*route->rpc))
    return std::make_shared<SvixCall>(shared, *std::move(route), exchange)
        ->Start();
  exchange.Respond(SvixError(
      {absl::NotFoundError(fmt::format(
          "there is no route {} {} at this {}", Printable(request.method),
          Printable(request.path), RoleName(shared.role)))},
      {}));
}

}  // namespace postern::gateway
