#include "services/admin/web/gateway.h"

#include <absl/status/statusor.h>
#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/time/time.h>
#include <httplib.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "libs/common/domain/access/access.h"
#include "libs/common/domain/access/call.h"
#include "libs/common/domain/tenant.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/proto_json.h"
#include "libs/common/platform/rpc/rpc.h"
#include "libs/common/platform/service/http_server.h"
#include "libs/common/platform/service/service.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "postern/v1/consumer.pb.h"
#include "services/admin/web/client_ip.h"
#include "services/admin/web/reply.h"

namespace postern::admin {
namespace {

namespace pb = google::protobuf;

constexpr const char* kJson = "application/json";
constexpr const char* kProto = "application/proto";

// A portal's requests get a lower limit, because its user is untrusted and a
// request can take a hundred times its size once it is parsed.
constexpr size_t kPortalRequestBytes = 512 << 10;

// Longer than the longest poll.
constexpr absl::Duration kLongestCall = absl::Minutes(1);

// The HTTP status that the Connect protocol gives each gRPC code.
constexpr std::array kHttpStatus{200, 499, 500, 400, 504, 404, 409, 403, 429,
                                 400, 409, 400, 501, 500, 503, 500, 401};

// An error, and its HTTP status if that is not its code's.
struct Refusal {
  absl::Status error;
  int http_status = 0;
};

void Refuse(const Refusal& refusal, httplib::Response& response) {
  const absl::Status& error = refusal.error;
  response.status = refusal.http_status != 0
                        ? refusal.http_status
                        : kHttpStatus.at(static_cast<size_t>(error.code()));
  Reply(
      response,
      fmt::format(R"({{"code":"{}","message":{}}})",
                  absl::AsciiStrToLower(absl::StatusCodeToString(error.code())),
                  json::Quote(Message(error))),
      kJson);
}

const pb::MethodDescriptor* FindMethod(const std::string& path) {
  if (!path.starts_with("/postern.v1.") || std::ranges::count(path, '/') != 2)
    return nullptr;
  return pb::DescriptorPool::generated_pool()->FindMethodByName(
      absl::StrReplaceAll(path.substr(1), {{"/", "."}}));
}

std::unique_ptr<pb::Message> New(const pb::Descriptor& type) {
  return std::unique_ptr<pb::Message>(
      pb::MessageFactory::generated_factory()->GetPrototype(&type)->New());
}

// Protobuf takes quadratic memory to parse a mask's brackets, which no mask
// here needs. This finds them however the key is spelt or repeated.
absl::Status CheckMaskIsPlain(std::string_view json) {
  const std::string rest = json::Redact(
      json, std::array<std::string, 2>{"/updateMask", "/update_mask"});
  const auto marks = [](std::string_view text) {
    return std::ranges::count_if(text,
                                 [](char c) { return c == '(' || c == '\\'; });
  };
  return marks(rest) == marks(json)
             ? absl::OkStatus()
             : Invalid("update_mask: must be fields' names between commas");
}

// Over HTTP, a long poll does not learn that its listener has gone. This
// returns a function that releases the claimed deliveries if the response is
// lost, so that they need not wait for their leases to end.
std::function<void()> Undoing(const pb::Message& answer, Upstreams& upstreams,
                              const std::string& secret) {
  const auto* claim = dynamic_cast<const v1::ClaimResponse*>(&answer);
  if (claim == nullptr || claim->deliveries().empty()) return nullptr;
  v1::ReleaseRequest request;
  for (const v1::ClaimedDelivery& delivery : claim->deliveries())
    request.add_leases(delivery.lease());
  return [&upstreams, request, secret] {
    grpc::ClientContext context;
    rpc::PrepareCall(context, secret, absl::Seconds(5));
    v1::ReleaseResponse response;
    upstreams
        .Call(*FindMethod("/postern.v1.ConsumerService/Release"), context,
              request, response)
        .IgnoreError();
  };
}

// One request, on its way to a response.
class HttpCall {
 public:
  HttpCall(const httplib::Request& request,
           const guard::TrustedProxies& proxies)
      : request_(request),
        method_(FindMethod(request.path)),
        client_ip_(proxies.ClientOf(request.remote_addr,
                                    ForwardedFor(request.headers))) {
    const std::string type = request.get_header_value("Content-Type");
    type_ = absl::AsciiStrToLower(
        ToAbsl(Trim(std::string_view(type).substr(0, type.find(';')))));
  }

  // Checks the headers and the key before the body is read. The owning service
  // checks the key too, but by then an unauthenticated caller's megabytes would
  // have been stored and parsed.
  Refusal Admit(api_keys::Authorizer& keys) {
    if (method_ == nullptr)
      return {absl::UnimplementedError("there is no call " +
                                       Printable(request_.path)),
              404};
    if (type_ != kJson && type_ != kProto)
      return {Invalid("content-type: must be {} or {}", kJson, kProto), 415};
    const std::string header = request_.get_header_value("Authorization");
    const absl::StatusOr<rpc::Credential> credential =
        rpc::CredentialIn(header);
    if (!credential.ok()) return {credential.status()};
    secret_ = credential->secret;
    narrowed_ = credential->scheme == rpc::kNarrowed;
    const absl::StatusOr<access::Caller> caller = keys.Authenticate(secret_);
    if (caller.ok() && access::IsCustomer(**caller))
      limit_ = kPortalRequestBytes;
    return {caller.status()};
  }

  // Closing on an unread body could lose the response, so one that is not to be
  // kept is read all the same.
  Refusal Read(const httplib::ContentReader& reader, bool keep) {
    if (request_.is_multipart_form_data() ||
        !(request_.has_header("Content-Length") ||
          request_.has_header("Transfer-Encoding")))
      return {};
    size_t size = 0;
    const bool whole = reader([&](const char* data, size_t length) {
      size += length;
      if (keep && size <= limit_) body_.append(data, length);
      return size <= limit_;
    });
    if (whole) return {};
    size_t declared = 0;
    if (absl::SimpleAtoi(request_.get_header_value("Content-Length"),
                         &declared))
      size = std::max(size, declared);
    if (size <= limit_)
      return {Invalid("the body was cut short, or is not in its encoding")};
    return {absl::ResourceExhaustedError(
                fmt::format("the body is over {} KiB", limit_ >> 10)),
            413};
  }

  absl::Status Forward(Upstreams& upstreams,
                       httplib::Response& response) const {
    ASSIGN_OR_RETURN(const absl::Duration timeout, Timeout());
    ASSIGN_OR_RETURN(const std::unique_ptr<pb::Message> asked, Decode());
    const std::unique_ptr<pb::Message> answer = New(*method_->output_type());
    grpc::ClientContext context;
    const bool narrowed = narrowed_ ||
                          request_.has_header(access::kTenantMetadata) ||
                          request_.has_header(access::kBinaryTenantMetadata);
    rpc::PrepareCall(context, secret_, timeout,
                     narrowed ? rpc::kNarrowed : rpc::kBearer);
    context.AddMetadata(kClientIpHeader, client_ip_);
    RETURN_IF_ERROR(PassOnTenants(context));
    RETURN_IF_ERROR(upstreams.Call(*method_, context, *asked, *answer));

    std::string body;
    const bool encoded =
        type_ == kProto ? answer->SerializeToString(&body)
                        : pb::util::MessageToJsonString(*answer, &body).ok();
    if (!encoded)
      return absl::InternalError("the response has no form in " + type_);
    Reply(response, std::move(body), type_,
          Undoing(*answer, upstreams, secret_));
    return absl::OkStatus();
  }

 private:
  // Each goes on as binary metadata, which can hold any bytes. The service that
  // owns the call judges them.
  absl::Status PassOnTenants(grpc::ClientContext& context) const {
    std::set<std::string> tenants;
    for (const auto& [name, value] : request_.headers) {
      std::string decoded;
      if (absl::EqualsIgnoreCase(name, access::kTenantMetadata)) {
        tenants.insert(value);
      } else if (absl::EqualsIgnoreCase(name, access::kBinaryTenantMetadata)) {
        if (!absl::Base64Unescape(value, &decoded))
          return Invalid("{}: is not base64", access::kBinaryTenantMetadata);
        tenants.insert(decoded);
      }
    }
    for (const std::string& tenant : tenants) {
      RETURN_IF_ERROR(
          CheckText(access::kTenantMetadata, tenant, kMaxTenantBytes));
      context.AddMetadata(access::kBinaryTenantMetadata, tenant);
    }
    return absl::OkStatus();
  }

  absl::StatusOr<absl::Duration> Timeout() const {
    if (!request_.has_header("Connect-Timeout-Ms")) return kLongestCall;
    int64_t millis = 0;
    if (!absl::SimpleAtoi(request_.get_header_value("Connect-Timeout-Ms"),
                          &millis) ||
        millis < 0)
      return Invalid("connect-timeout-ms: must be a number of milliseconds");
    return std::min(absl::Milliseconds(millis), kLongestCall);
  }

  absl::StatusOr<std::unique_ptr<pb::Message>> Decode() const {
    std::unique_ptr<pb::Message> message = New(*method_->input_type());
    if (type_ == kJson) {
      RETURN_IF_ERROR(Annotate("body", json::Check(body_)));
      RETURN_IF_ERROR(CheckMaskIsPlain(body_));
      RETURN_IF_ERROR(FromJson(body_, *message));
    } else if (!message->ParseFromString(body_)) {
      return Invalid("body: is not a {}", message->GetTypeName());
    }
    return message;
  }

  const httplib::Request& request_;
  const pb::MethodDescriptor* const method_;
  const std::string client_ip_;
  std::string type_;
  std::string secret_;
  bool narrowed_ = false;
  size_t limit_ = service::kMaxRequestBytes;
  std::string body_;
};

}  // namespace

void ServeGateway(api_keys::Authorizer& keys,
                  const guard::TrustedProxies& proxies, Upstreams& upstreams,
                  httplib::Server& server) {
  server.new_task_queue = [] {
    return new httplib::ThreadPool(2 * kMostCallsToService);
  };
  // A busy browser can take seconds to use a connection that it has opened.
  server.set_keep_alive_timeout(15);
  server.set_payload_max_length(service::kMaxRequestBytes);
  service::AllowOnly({"GET", "HEAD", "POST"}, server);
  server.Post(R"([\s\S]*)",
              [&](const httplib::Request& request, httplib::Response& response,
                  const httplib::ContentReader& reader) {
                response.set_header("Cache-Control", "no-store");
                HttpCall call(request, proxies);
                Refusal refusal = call.Admit(keys);
                const Refusal unread = call.Read(reader, refusal.error.ok());
                if (refusal.error.ok()) refusal = unread;
                if (refusal.error.ok())
                  refusal.error = call.Forward(upstreams, response);
                if (!refusal.error.ok()) Refuse(refusal, response);
              });
}

}  // namespace postern::admin
