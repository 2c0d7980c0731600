#include "libs/common/domain/events/system_event.h"

#include <fmt/format.h>

#include "libs/common/domain/tenant.h"
#include "libs/common/platform/json/json.h"

namespace postern::events {

SystemEvent::SystemEvent(std::string_view type, std::string_view tenant_key,
                         Fields fields)
    : type(type), environment(EnvironmentOf(tenant_key)), payload("{") {
  for (const auto& [name, value] : fields)
    payload += fmt::format("\"{}\":{},", name, json::Quote(value));
  const std::string_view tenant = TenantOf(tenant_key);
  payload += fmt::format("\"tenant\":{}}}",
                         tenant.empty() ? "null" : json::Quote(tenant));
}

}  // namespace postern::events
