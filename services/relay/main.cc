#include "libs/common/platform/service/service.h"
#include "libs/common/platform/settings/settings.h"
#include "services/relay/server.h"

int main(int argc, char** argv) {
  return postern::service::Main(postern::settings::Role::kRelay, argc, argv,
                                postern::relay::Run);
}
