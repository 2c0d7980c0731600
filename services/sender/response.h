#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "services/sender/job.h"

namespace postern::sender {

// Keeps what an outcome needs of an HTTP response, and says when to stop
// reading it. The status decides: once the header is whole, nothing that
// becomes of the body changes the outcome.
class Response {
 public:
  // How much of it to keep, beside its status and its Retry-After.
  enum class Keep : uint8_t { kNothing, kStart, kAll };

  explicit Response(Keep keep = Keep::kNothing) : keep_(keep) {}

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
  void KeepHeader(std::string_view line);

  Keep keep_;
  int status_ = 0;
  size_t bytes_read_ = 0;
  std::string retry_after_;
  std::string headers_;
  std::string body_;
};

}  // namespace postern::sender
