#pragma once

#include <absl/status/status.h>

#include <functional>
#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// What a handler sees of HTTP.

namespace postern::http {

inline constexpr const char* kJson = "application/json";

struct Request {
  std::string method;
  // Its escapes are decoded.
  std::string path;
  // These two are as they were sent. The query follows the question mark.
  std::string escaped_path;
  std::string query;
  // The names are in lower case.
  std::multimap<std::string, std::string, std::less<>> headers;
  // The IP address that it came from.
  std::string peer;
  // It is empty until Exchange::ReadBody has read it.
  std::string body;

  // A header's first value, or nothing.
  std::string_view Header(std::string_view name) const;
  // The content type in lower case, without its parameters.
  std::string MediaType() const;
  // The query's names and values, decoded. They can hold any bytes.
  std::multimap<std::string, std::string> Parameters() const;
};

// Decodes a URL's escapes.
std::string Unescape(std::string_view text);

struct Response {
  Response() = default;
  Response(int status, std::string body, std::string type = "text/plain");

  int status = 200;
  std::string type;
  // A file's bytes are shared by all who ask for it. Null means none.
  std::shared_ptr<const std::string> body;
  // None of these may hold a user's text.
  std::vector<std::pair<std::string, std::string>> headers;
  // Called if the client is seen to have gone without it.
  std::function<void()> if_lost;
};

// An error, and its HTTP status if that is not its code's.
struct Refusal {
  absl::Status error;
  int status = 0;
};

// An error in JSON, with the code and status that the Connect protocol has.
Response Refuse(const Refusal& refusal);

// A 405 that names the methods which the path does take.
Response RefuseMethod(std::string allowed);

// One request, until it is answered. Its methods may be called on any thread,
// but by one at a time.
class Exchange {
 public:
  virtual const Request& request() const = 0;

  // Reads the body into the request and decodes it, unless it is over `limit`
  // bytes. `then` runs as Compute would run it.
  virtual void ReadBody(size_t limit,
                        std::function<void(const Refusal&)> then) = 0;

  // Runs `work`, whose time grows with `bytes`, where it delays no other call.
  virtual void Compute(size_t bytes, std::function<void()> work) = 0;

  // Signals that the client has gone, or that the server is stopping.
  virtual std::stop_token abandoned() const = 0;

  // Must be called exactly once. The exchange is gone after that.
  virtual void Respond(Response response) = 0;

 protected:
  ~Exchange() = default;
};

// Runs on the server's one thread, so it must not block.
using Handler = std::function<void(Exchange&)>;

// Answers GET and HEAD with what `page` makes of the request, and refuses other
// methods.
Handler Pages(std::function<Response(const Request&)> page);

}  // namespace postern::http
