#include "libs/common/platform/service/rpc_timer.h"

#include <absl/status/status.h>
#include <google/protobuf/descriptor.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/support/server_interceptor.h>

#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "libs/common/platform/metrics/metrics.h"
#include "libs/common/platform/rpc/rpc.h"

namespace postern::service {
namespace {

namespace gx = grpc::experimental;
using Clock = std::chrono::steady_clock;
using Method = google::protobuf::MethodDescriptor;

prometheus::Histogram& Series(const Method& method, absl::StatusCode code) {
  static std::mutex mutex;
  static std::map<std::pair<const Method*, absl::StatusCode>,
                  prometheus::Histogram*>
      known;
  const std::lock_guard lock(mutex);
  prometheus::Histogram*& series = known[{&method, code}];
  if (series == nullptr) {
    series = &metrics::Latency(
        "postern_rpc_duration_seconds", "How long RPCs took to answer.",
        {{"method", method.name()}, {"code", absl::StatusCodeToString(code)}});
  }
  return *series;
}

class Timer final : public gx::Interceptor {
 public:
  explicit Timer(const Method& method) : method_(method) {}

  void Intercept(gx::InterceptorBatchMethods* batch) override {
    if (batch->QueryInterceptionHookPoint(
            gx::InterceptionHookPoints::PRE_SEND_STATUS)) {
      RecordRpc(method_, rpc::FromGrpc(batch->GetSendStatus()), began_);
    }
    batch->Proceed();
  }

 private:
  const Method& method_;
  const Clock::time_point began_ = Clock::now();
};

class TimerFactory final : public gx::ServerInterceptorFactoryInterface {
 public:
  gx::Interceptor* CreateServerInterceptor(gx::ServerRpcInfo* call) override {
    // Callers choose the path, so it is a label only if a proto declares it.
    const Method* method = rpc::MethodAt(call->method());
    return method == nullptr ? nullptr : new Timer(*method);
  }
};

}  // namespace

void RecordRpc(const Method& method, const absl::Status& outcome,
               Clock::time_point began) {
  const std::chrono::duration<double> taken = Clock::now() - began;
  Series(method, outcome.code()).Observe(taken.count());
}

std::unique_ptr<gx::ServerInterceptorFactoryInterface> RpcTimer() {
  return std::make_unique<TimerFactory>();
}

}  // namespace postern::service
