#pragma once

#include <absl/status/statusor.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "libs/common/domain/guard/address.h"
#include "libs/common/platform/settings/settings.h"
#include "services/sender/job.h"
#include "services/sender/resolver.h"
#include "services/sender/sender.h"

namespace postern::sender {

// Ends the test if `condition` does not come to hold.
void Await(const std::function<bool()>& condition);

// A Lookup that puts every name on 127.0.0.1.
absl::StatusOr<std::vector<guard::Address>> Loopback(const std::string& host);

// Its timeout is longer than any test, unless the test shortens it.
SignedRequest Post(const std::string& url, const std::string& body = "{}");

MATCHER_P(IsAnswer, status, "") {
  *result_listener << arg.ShortDebugString();
  return arg.kind() == Outcome::ANSWERED && arg.status_code() == status;
}

MATCHER_P2(IsFailure, kind, words, "") {
  *result_listener << arg.ShortDebugString();
  return arg.kind() == kind && arg.error().find(words) != std::string::npos;
}

// What the stand-in dispatcher has to lease, and what it has been told.
struct Ledger {
  std::deque<SignedRequest> ready;
  std::map<int64_t, Outcome> outcomes;
  int64_t offered = 0;
  int64_t lease_ms = 600'000;
  bool refuse_reports = false;
  int refused_reports = 0;
  // Those that were accepted and had outcomes.
  int reports = 0;
};

// A real sender, which leases over gRPC from a stand-in for the dispatcher.
class SenderTest : public testing::Test {
 protected:
  SenderTest();
  ~SenderTest() override;

  // Reads settings_.
  void Start(Lookup lookup = Loopback, Resolver::Limits lookup_limits = {});

  // Returns the request's sequence.
  int64_t Offer(SignedRequest request);
  Outcome AwaitOutcome(int64_t sequence);
  Outcome Send(SignedRequest request) {
    return AwaitOutcome(Offer(std::move(request)));
  }

  // Locks the ledger until the end of the full expression.
  auto ledger() {
    mutex_.lock();
    const auto unlock = [this](Ledger*) { mutex_.unlock(); };
    return std::unique_ptr<Ledger, decltype(unlock)>(&ledger_, unlock);
  }

  settings::Settings settings_ = settings::DefaultSettings();
  std::unique_ptr<Sender> sender_;

 private:
  class Dispatcher;

  std::mutex mutex_;
  Ledger ledger_;
  std::unique_ptr<Dispatcher> dispatcher_;
};

}  // namespace postern::sender
