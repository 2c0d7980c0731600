#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "services/sender/job.h"

namespace postern::sender {

// Keeps what an outcome needs of an HTTP response, and says when to stop
// reading it. The status decides: once the header is whole, nothing that
// becomes of the body changes the outcome.
class Response {
 public:
  explicit Response(bool keep_body = false) : keep_body_(keep_body) {}

  // Each returns whether to go on reading. `status` is that of the header that
  // the line is part of, which may be an interim one.
  bool AddHeaderLine(int status, std::string_view line);
  bool AddBody(std::string_view bytes);

  // Zero until the final header is whole.
  int status() const { return status_; }

  bool too_long() const;

  // Requires a status.
  Outcome TakeOutcome();

 private:
  bool keep_body_;
  int status_ = 0;
  size_t bytes_read_ = 0;
  std::string retry_after_;
  std::string body_;
};

}  // namespace postern::sender
