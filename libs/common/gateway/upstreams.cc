#include "libs/common/gateway/upstreams.h"

#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include <algorithm>
#include <utility>

#include "libs/common/platform/rpc/rpc.h"
#include "libs/common/platform/status.h"
#include "postern/svix/message.pb.h"
#include "postern/v1/consumer.pb.h"
#include "postern/v1/event.pb.h"
#include "postern/v1/nonce.pb.h"
#include "postern/v1/relay.pb.h"

namespace postern::gateway {
namespace {

namespace pb = google::protobuf;
using settings::Role;

// Most calls take one of their service's 1,024 threads, and its other callers
// need some too. Long polls leave room for acknowledgements.
constexpr int kMostCalls = 512;
constexpr int kMostPolls = 384;

// Naming a file's message also links its descriptors into this program.
template <typename... Requests>
bool IsDeclaredWith(const pb::MethodDescriptor& method) {
  return ((Requests::descriptor()->file() == method.file()) || ...);
}

std::unique_ptr<pb::Message> New(const pb::Descriptor& type) {
  return std::unique_ptr<pb::Message>(
      pb::MessageFactory::generated_factory()->GetPrototype(&type)->New());
}

}  // namespace

Role OwnerOf(const pb::MethodDescriptor& method) {
  if (IsDeclaredWith<v1::EmitRequest, v1::AcceptNonceRequest,
                     v1::RunPassRequest, svix::CreateMessageRequest>(method))
    return Role::kRelay;
  return IsDeclaredWith<v1::ClaimRequest>(method) ? Role::kDispatcher
                                                  : Role::kAdmin;
}

bool IsLongPoll(const pb::MethodDescriptor& method) {
  return method.input_type() == v1::ClaimRequest::descriptor();
}

Rpc::Rpc(const pb::MethodDescriptor& method)
    : method(method),
      request(New(*method.input_type())),
      response(New(*method.output_type())) {}

struct Upstreams::Pending {
  Role service;
  Done done;
  grpc::Status outcome;
};

Upstreams::Upstreams() : completer_([this] { Complete(); }) {}

Upstreams::~Upstreams() {
  Close();
  queue_.Shutdown();
  completer_.join();
}

void Upstreams::Open(Role service, std::shared_ptr<grpc::Channel> channel) {
  const std::lock_guard lock(mutex_);
  services_[service].channel = std::move(channel);
}

void Upstreams::Close() {
  std::unique_lock lock(mutex_);
  for (auto& [role, service] : services_) service.channel.reset();
  call_ended_.wait(lock, [&] {
    return std::ranges::all_of(
        services_, [](const auto& item) { return item.second.calls == 0; });
  });
}

void Upstreams::Call(Rpc& rpc, Done done) {
  const absl::StatusOr<std::shared_ptr<grpc::Channel>> channel = Admit(rpc);
  if (!channel.ok()) return done(channel.status());
  // The reader lives in the call's own memory, and has copied the request.
  auto* const reader =
      grpc::TemplatedGenericStub<pb::Message, pb::Message>(*channel)
          .PrepareUnaryCall(&rpc.context, rpc::PathOf(rpc.method),
                            *std::exchange(rpc.request, nullptr), &queue_)
          .release();
  auto* const pending = new Pending{OwnerOf(rpc.method), std::move(done)};
  reader->StartCall();
  reader->Finish(rpc.response.get(), &pending->outcome, pending);
}

absl::StatusOr<std::shared_ptr<grpc::Channel>> Upstreams::Admit(
    const Rpc& rpc) {
  const Role owner = OwnerOf(rpc.method);
  const int limit = IsLongPoll(rpc.method) ? kMostPolls : kMostCalls;
  const std::lock_guard lock(mutex_);
  Service& service = services_[owner];
  if (service.channel == nullptr)
    return absl::UnavailableError("this gateway is starting or stopping");
  if (service.calls >= limit) {
    return absl::ResourceExhaustedError(
        fmt::format("{}: this gateway has {} calls to it in progress",
                    settings::RoleName(owner), limit));
  }
  ++service.calls;
  return service.channel;
}

void Upstreams::Complete() {
  void* tag = nullptr;
  for (bool ok = false; queue_.Next(&tag, &ok);) {
    const std::unique_ptr<Pending> pending(static_cast<Pending*>(tag));
    const absl::Status status = rpc::FromGrpc(pending->outcome);
    pending->done(absl::IsUnavailable(status)
                      ? Annotate(settings::RoleName(pending->service), status)
                      : status);
    const std::lock_guard lock(mutex_);
    --services_[pending->service].calls;
    call_ended_.notify_all();
  }
}

}  // namespace postern::gateway
