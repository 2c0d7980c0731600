#pragma once

#include <string_view>

// A notice is a system event that tells a tenant's contact about one of its
// endpoints. Its payload has `endpoint_id`, `origin`, `error` and `to`.

namespace postern::events {

inline constexpr std::string_view kNoticeTypes = "postern.notice.*";
inline constexpr std::string_view kFailingNotice = "postern.notice.failing";
inline constexpr std::string_view kGivingUpNotice = "postern.notice.giving_up";
inline constexpr std::string_view kRecoveredNotice = "postern.notice.recovered";

}  // namespace postern::events
