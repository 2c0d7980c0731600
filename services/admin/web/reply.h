#pragma once

#include <httplib.h>

#include <functional>
#include <memory>
#include <string>
#include <utility>

namespace postern::admin {

// Sends `body` as it is. Given to set_content, it would be compressed with
// Brotli at a few hundred kilobytes a second. `if_lost` is called if the client
// is seen to have gone.
inline void Reply(httplib::Response& response,
                  const std::shared_ptr<const std::string>& body,
                  const std::string& type,
                  const std::function<void()>& if_lost = nullptr) {
  response.set_header("X-Content-Type-Options", "nosniff");
  if (body->empty()) return response.set_content("", type);
  response.set_content_provider(
      body->size(), type,
      [body](size_t offset, size_t length, httplib::DataSink& sink) {
        // The library passes on whatever a Range header asks for.
        return offset <= body->size() && length <= body->size() - offset &&
               sink.write(body->data() + offset, length);
      },
      [if_lost](bool sent) {
        if (!sent && if_lost) if_lost();
      });
}

inline void Reply(httplib::Response& response, std::string body,
                  const std::string& type,
                  const std::function<void()>& if_lost = nullptr) {
  Reply(response, std::make_shared<const std::string>(std::move(body)), type,
        if_lost);
}

}  // namespace postern::admin
