#include "libs/common/platform/service/service.h"
#include "libs/common/platform/settings/settings.h"
#include "services/admin/server.h"

int main(int argc, char** argv) {
  return postern::service::Main(postern::settings::Role::kAdmin, argc, argv,
                                postern::admin::Run);
}
