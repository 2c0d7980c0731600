#pragma once

#include <absl/status/status.h>
#include <absl/time/clock.h>
#include <absl/time/time.h>

#include "cli/client.h"
#include "cli/stop_signal.h"
#include "libs/common/platform/status.h"

// Calls that take more than one request. Progress goes to standard error.

namespace postern::cli {

inline constexpr int kLargestPageSize = 500;

// Paces progress messages: none for quick work, and one a second for slow work.
class Ticker {
 public:
  bool Due() {
    if (absl::Now() - last_ < absl::Seconds(1)) return false;
    last_ = absl::Now();
    return true;
  }

 private:
  absl::Time last_ = absl::Now();
};

// Gives `handle` every page of a list.
template <typename Page>
absl::Status ForEachPage(const Client& client, auto request, auto handle) {
  request.set_page_size(kLargestPageSize);
  do {
    Page page;
    RETURN_IF_ERROR(client.Call(request, page));
    RETURN_IF_ERROR(handle(page));
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  return absl::OkStatus();
}

// For a list whose pages may come short: follows them until it has as many
// items as were asked for, in the first field of `page`.
absl::Status CallUntilFull(const Client& client,
                           google::protobuf::Message& request,
                           google::protobuf::Message& page);

// For a call with a `resume_token`: runs its steps and adds up their counts. If
// it fails or is stopped, the error says how to carry on.
absl::Status CallInSteps(const Client& client, StopSignal& stop,
                         google::protobuf::Message& request,
                         google::protobuf::Message& total);

}  // namespace postern::cli
