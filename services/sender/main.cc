#include <absl/status/status.h>

#include <memory>

#include "libs/common/platform/service/service.h"
#include "libs/common/platform/settings/settings.h"
#include "libs/common/platform/status.h"
#include "services/sender/sender.h"

namespace postern::sender {
namespace {

absl::Status Run(const settings::Settings& settings) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Sender> sender,
                   Sender::Create(settings));
  return service::Serve(
      settings, {.loops = sender->loops(),
                 .prerequisite = [&] { return sender->ReachDispatcher(); },
                 .drain = [&] { sender->Drain(); }});
}

}  // namespace
}  // namespace postern::sender

int main(int argc, char** argv) {
  return postern::service::Main(postern::settings::Role::kSender, argc, argv,
                                postern::sender::Run);
}
