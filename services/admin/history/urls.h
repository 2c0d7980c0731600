#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <vector>

#include "libs/common/platform/db/database.h"
#include "libs/common/store/endpoints/endpoints.h"
#include "postern/v1/delivery.pb.h"
#include "services/admin/call.h"

namespace postern::admin {

// The URLs that an endpoint has had, as far as the caller may see them.
class UrlHistory {
 public:
  static absl::StatusOr<UrlHistory> Read(db::Transaction& tx, const Call& call,
                                         const endpoints::Record& endpoint);

  // Where an attempt went, or empty if that is not known.
  std::string UrlOf(const v1::Attempt& attempt) const;

 private:
  std::vector<endpoints::UrlSpan> spans_;
};

}  // namespace postern::admin
