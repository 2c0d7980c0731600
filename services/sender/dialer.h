#pragma once

#include <curl/curl.h>

#include <span>
#include <utility>
#include <vector>

#include "libs/common/domain/guard/address.h"
#include "services/sender/job.h"

namespace postern::sender {

// Opens and closes one exchange's sockets, and gives up on an address that does
// not answer. libcurl tries the addresses of a family in turn, and by itself
// would wait half of the timeout for the first. For one thread.
class Dialer {
 public:
  // Begins a request. `addresses` are in the order that libcurl is given, and
  // must last until the next call.
  void Prepare(std::span<const guard::Address> addresses,
               Clock::duration timeout);

  // As socket(2) and close(2).
  int Open(const curl_sockaddr& peer);
  int Close(int socket);

  // Fails each connection that has had its share of the time and is still not
  // established, unless its address is the last that libcurl has to try.
  void AbandonSilent(Clock::time_point now);

  // Whether, since the last call, libcurl has closed a socket and had another
  // address to try.
  bool TakeMovedOn() { return std::exchange(moved_on_, false); }

 private:
  struct Dial {
    int socket;
    Clock::time_point abandon_at;
  };

  bool HasAlternative(const guard::Address& address) const;

  std::span<const guard::Address> addresses_;
  Clock::duration patience_{};
  std::vector<Dial> dials_;
  bool moved_on_ = false;
};

}  // namespace postern::sender
