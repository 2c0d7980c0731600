// Makes single Emit calls from many callers, on one thread. A client in Node
// would use more CPU than the relay that it measures.

#include <absl/strings/numbers.h>
#include <grpcpp/grpcpp.h>

#include <cstdlib>
#include <iostream>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "libs/common/platform/rpc/rpc.h"
#include "postern/v1/event.grpc.pb.h"

namespace postern {
namespace {

struct Load {
  std::string address;
  std::string key;
  std::string payload;
  int calls = 0;
  int callers = 0;
  int tenants = 0;
};

// Has one call out at a time.
struct Caller {
  std::optional<grpc::ClientContext> context;
  v1::EmitResponse response;
  grpc::Status status;
};

// Starts no more calls after one fails, and returns that failure.
grpc::Status Run(const Load& load) {
  const auto stub = v1::EventService::NewStub(rpc::Dial(load.address));
  grpc::CompletionQueue queue;
  v1::EmitRequest request;
  request.set_type("invoice.paid");
  request.set_payload(load.payload);

  grpc::Status verdict;
  int started = 0;
  const auto start = [&](Caller& caller) {
    if (started == load.calls || !verdict.ok()) return;
    request.set_tenant("t" + std::to_string(started++ % load.tenants));
    rpc::PrepareCall(caller.context.emplace(), load.key, absl::Seconds(30));
    stub->AsyncEmit(&*caller.context, request, &queue)
        ->Finish(&caller.response, &caller.status, &caller);
  };

  std::vector<Caller> callers(load.callers);
  for (Caller& caller : callers) start(caller);
  void* tag = nullptr;
  bool ok = false;
  for (int done = 0; done < started && queue.Next(&tag, &ok); ++done) {
    Caller& caller = *static_cast<Caller*>(tag);
    if (verdict.ok()) verdict = caller.status;
    start(caller);
  }
  return verdict;
}

bool ParseCount(const char* text, int& count) {
  return absl::SimpleAtoi(text, &count) && count > 0;
}

}  // namespace
}  // namespace postern

int main(int argc, char** argv) {
  using postern::ParseCount;
  postern::Load load;
  const char* key = std::getenv("POSTERN_API_KEY");
  if (argc != 5 || key == nullptr || !ParseCount(argv[2], load.calls) ||
      !ParseCount(argv[3], load.callers) ||
      !ParseCount(argv[4], load.tenants)) {
    std::cerr << "usage: POSTERN_API_KEY=KEY emit-load ADDRESS CALLS CALLERS "
                 "TENANTS <PAYLOAD\n";
    return 2;
  }
  load.address = argv[1];
  load.key = key;
  load.payload.assign(std::istreambuf_iterator<char>(std::cin), {});

  const grpc::Status status = postern::Run(load);
  if (status.ok()) return 0;
  std::cerr << "emit-load: " << status.error_message() << '\n';
  return 1;
}
