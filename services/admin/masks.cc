#include "services/admin/masks.h"

#include <google/protobuf/util/field_mask_util.h>

#include <algorithm>

#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::admin {

absl::Status ApplyMask(const google::protobuf::Message& given,
                       const google::protobuf::FieldMask& mask,
                       const std::string& settable,
                       google::protobuf::Message& stored) {
  using google::protobuf::util::FieldMaskUtil;
  google::protobuf::FieldMask all;
  FieldMaskUtil::FromString(settable, &all);
  for (const std::string& path : mask.paths()) {
    if (std::ranges::count(all.paths(), path) == 0)
      return Invalid("update_mask: \"{}\" is not a field that can be set",
                     Printable(path));
  }
  FieldMaskUtil::MergeOptions replace;
  replace.set_replace_repeated_fields(true);
  FieldMaskUtil::MergeMessageTo(given, mask.paths().empty() ? all : mask,
                                replace, &stored);
  return absl::OkStatus();
}

}  // namespace postern::admin
