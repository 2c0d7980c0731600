#pragma once

#include <absl/status/status.h>
#include <absl/time/time.h>

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include "libs/common/domain/kinds/aws/sigv4.h"
#include "libs/common/domain/kinds/kind.h"
#include "libs/common/domain/kinds/messages.h"
#include "libs/common/domain/policy/attempt.h"
#include "postern/internal/v1/lease.pb.h"

// What the kinds in this folder have in common.

namespace postern::kinds::aws {

// Checks all but the fields of `aws` that belong to one service. If there is no
// URL, it is that of `default_host` in the region, unless that is empty too.
absl::Status ConfigureService(const Kind& kind, const Draft& draft,
                              std::string_view default_host = "");

class ServiceRenderer : public MessageRenderer {
 protected:
  ServiceRenderer(const Destination& destination, std::string_view service);

  void Sign(SigV4::Headers headers, internal::v1::SignedRequest& request) {
    signer_.Sign(std::move(headers), request);
  }

 private:
  SigV4 signer_;
};

// OUT_OF_RANGE if `bytes` is over `limit`.
absl::Status CheckFits(std::string_view service, size_t bytes, size_t limit);

// A message's size as SQS and SNS count it.
size_t SizeOf(const SignedMessage& message);

// A delivery's group in a FIFO queue or topic.
std::string GroupOf(const wire::Webhook& webhook);

// A 2xx is a success only if its body has `proof`. A failure is named by its
// code alone, since the message with it may quote the event.
policy::Attempt InterpretAnswer(const internal::v1::Outcome& outcome,
                                absl::Time now, std::string_view proof);

inline constexpr auto kServiceFields =
    std::to_array<std::string_view>({"aws", "tls", "transformation"});

inline constexpr std::array kServiceFeatures{
    Feature{.name = "aws",
            .noun = "an SQS, SNS, EventBridge or S3 endpoint",
            .needs_extended_sender = true},
    kChannels, kTransformation};

// Completes a kind with what is the same for each service.
constexpr Kind ServiceKind(Kind kind) {
  kind.audience = Audience::kCustomers;
  kind.signs = true;
  kind.reads_responses = true;
  kind.option_fields = kServiceFields;
  kind.features = kServiceFeatures;
  kind.show_body = ShowMessageBody;
  return kind;
}

}  // namespace postern::kinds::aws
