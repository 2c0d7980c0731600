#pragma once

#include <absl/status/status.h>
#include <curl/curl.h>

#include <array>
#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "libs/common/domain/guard/address.h"
#include "libs/common/domain/guard/guard.h"
#include "services/sender/dialer.h"
#include "services/sender/egress.h"
#include "services/sender/job.h"
#include "services/sender/response.h"

namespace postern::sender {

// A libcurl handle that makes one request at a time and says what came of it.
// It keeps its connection for the next. `egress` must outlive it.
class Exchange {
 public:
  // `tls` is empty unless an endpoint has its own.
  Exchange(const Egress& egress, const v1::Tls& tls);
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  ~Exchange();

  // Readies easy() for a Multi. libcurl is pointed at `job` and `target`,
  // which must stay where they are until Finish.
  void Prepare(Job& job, const guard::Destination& target, Route route,
               std::chrono::milliseconds timeout);

  // Makes libcurl read the trusted authorities again if its copy is older.
  void SetMaxCaCacheAge(std::chrono::seconds age);

  // Moves on from an address that has failed or is silent. Call it often while
  // the request runs.
  void AdvanceConnecting(Clock::time_point now);

  // Whether the connection that it may hold still leads where `route` does.
  bool Follows(const Route& route, Clock::time_point now) const;

  // Takes the code that the transfer ended with.
  Outcome Finish(CURLcode code);

  CURL* easy() const { return easy_; }
  Clock::time_point created_at() const { return created_at_; }

  // Whether the status is known, though the body may still be coming.
  bool answered() const { return response_.status() != 0; }

 private:
  void SetHeaders(SignedRequest& request);
  bool Permits(const guard::Address& address);
  Outcome Explain(CURLcode code) const;
  long Info(CURLINFO what) const;

  static curl_socket_t OnOpen(void* self, curlsocktype purpose,
                              curl_sockaddr* peer);
  static int OnClose(void* self, curl_socket_t socket);
  static int OnConnected(void* self, char* peer, char* local, int peer_port,
                         int local_port);
  static size_t OnHeader(char* line, size_t one, size_t size, void* self);
  static size_t OnBody(char* bytes, size_t one, size_t size, void* self);
  static int OnTrace(CURL* easy, curl_infotype type, char* data, size_t size,
                     void* self);

  const Egress& egress_;
  const bool has_own_trust_;
  CURLSH* const caches_;
  CURL* const easy_;
  const Clock::time_point created_at_ = Clock::now();
  Dialer dialer_;

  // The far end of the latest connection.
  std::optional<guard::Address> peer_;

  // These describe the current request.
  const guard::Destination* target_ = nullptr;
  Route route_;
  curl_slist pin_{};
  std::vector<curl_slist> headers_;
  Response response_;
  absl::Status refusal_;
  int socket_errno_ = 0;
  bool proxy_reached_ = false;
  std::array<char, CURL_ERROR_SIZE> error_{};
};

}  // namespace postern::sender
