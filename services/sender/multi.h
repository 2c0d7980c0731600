#pragma once

#include <absl/status/statusor.h>
#include <curl/curl.h>

#include <memory>
#include <optional>

#include "services/sender/job.h"

namespace postern::sender {

// Drives libcurl's transfers with epoll, so that one that is waiting costs
// nothing. For one thread, but for Wake.
class Multi {
 public:
  struct Ended {
    CURL* easy;
    CURLcode code;
  };

  static absl::StatusOr<std::unique_ptr<Multi>> Create();
  ~Multi();

  void Add(CURL* easy);
  void Remove(CURL* easy);

  // Waits for sockets, libcurl's timer, Wake or `deadline`, and then advances
  // the transfers that are ready.
  void Poll(Clock::time_point deadline);

  // Removes a transfer that has ended, if there is one.
  std::optional<Ended> TakeEnded();

  // Ends the wait in Poll, or skips the next one.
  void Wake() const;

 private:
  Multi();

  static int OnSocket(CURL* easy, curl_socket_t socket, int what, void* self,
                      void* watched);
  static int OnTimer(CURLM* multi, long timeout_ms, void* self);

  const int epoll_;
  const int wakeup_;
  CURLM* const multi_;
  Clock::time_point timer_ = Clock::time_point::max();
};

}  // namespace postern::sender
