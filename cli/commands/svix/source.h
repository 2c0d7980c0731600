#pragma once

#include <absl/status/statusor.h>
#include <curl/curl.h>
#include <google/protobuf/message.h>

#include <memory>
#include <string>
#include <string_view>

#include "libs/common/domain/guard/url.h"
#include "libs/common/platform/status.h"

namespace postern::cli {

// Reads from a server that has Svix's API.
class SvixSource {
 public:
  static absl::StatusOr<SvixSource> Open(std::string_view url,
                                         const std::string& token);

  // `target` is a path under /api/v1, with its query. It waits out a 429, and
  // tries a few times if the server is unreachable or fails. NOT_FOUND is a
  // 404, and PERMISSION_DENIED a 403.
  absl::StatusOr<std::string> Get(const std::string& target);
  absl::Status Get(const std::string& target,
                   google::protobuf::Message& answer);

  // Gives `handle` every item of a list. `target` must have a query.
  template <typename Page>
  absl::Status ForEach(const std::string& target, const auto& handle) {
    for (std::string iterator;;) {
      Page page;
      RETURN_IF_ERROR(Get(fmt::format("{}&limit=250{}{}", target,
                                      iterator.empty() ? "" : "&iterator=",
                                      guard::Escape(iterator)),
                          page));
      for (const auto& item : page.data()) RETURN_IF_ERROR(handle(item));
      if (page.done()) return absl::OkStatus();
      if (page.iterator().empty() || page.iterator() == iterator)
        return absl::DataLossError(
            fmt::format("GET {}: the list neither ends nor goes on", target));
      iterator = page.iterator();
    }
  }

 private:
  struct Answer {
    long status = 0;  // NOLINT(google-runtime-int): libcurl writes a long.
    curl_off_t retry_after = 0;
    std::string body;
  };

  SvixSource() = default;

  absl::StatusOr<Answer> GetOnce(const std::string& target);

  std::string base_;
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl_{curl_easy_init(),
                                                            curl_easy_cleanup};
};

}  // namespace postern::cli
