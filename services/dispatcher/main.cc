#include "libs/common/platform/service/service.h"
#include "libs/common/platform/settings/settings.h"
#include "services/dispatcher/server.h"

int main(int argc, char** argv) {
  return postern::service::Main(postern::settings::Role::kDispatcher, argc,
                                argv, postern::dispatcher::Run);
}
