#include "libs/common/platform/service/rpc_timer.h"

#include <absl/status/status.h>
#include <google/protobuf/descriptor.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/support/server_interceptor.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "libs/common/platform/metrics/metrics.h"

namespace postern::service {
namespace {

namespace gx = grpc::experimental;
using Clock = std::chrono::steady_clock;
using Method = google::protobuf::MethodDescriptor;

// Callers choose the path, so it becomes a label only if a proto declares it.
const Method* FindMethod(std::string path) {
  if (!path.starts_with("/postern.")) return nullptr;
  std::ranges::replace(path, '/', '.');
  return google::protobuf::DescriptorPool::generated_pool()->FindMethodByName(
      path.substr(1));
}

prometheus::Histogram& Series(const Method& method, grpc::StatusCode code) {
  static std::mutex mutex;
  static std::map<std::pair<const Method*, int>, prometheus::Histogram*> known;
  const std::lock_guard lock(mutex);
  prometheus::Histogram*& series = known[{&method, code}];
  if (series == nullptr) {
    series = &metrics::Latency(
        "postern_rpc_duration_seconds", "How long RPCs took to answer.",
        {{"method", method.name()},
         {"code",
          absl::StatusCodeToString(static_cast<absl::StatusCode>(code))}});
  }
  return *series;
}

class Timer final : public gx::Interceptor {
 public:
  explicit Timer(const Method& method) : method_(method) {}

  void Intercept(gx::InterceptorBatchMethods* batch) override {
    if (batch->QueryInterceptionHookPoint(
            gx::InterceptionHookPoints::PRE_SEND_STATUS)) {
      const std::chrono::duration<double> taken = Clock::now() - began_;
      Series(method_, batch->GetSendStatus().error_code())
          .Observe(taken.count());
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
    const Method* method = FindMethod(call->method());
    return method == nullptr ? nullptr : new Timer(*method);
  }
};

}  // namespace

void TimeRpcs(grpc::ServerBuilder& builder) {
  std::vector<std::unique_ptr<gx::ServerInterceptorFactoryInterface>> factories;
  factories.push_back(std::make_unique<TimerFactory>());
  builder.experimental().SetInterceptorCreators(std::move(factories));
}

}  // namespace postern::service
