#include "libs/common/domain/kinds/audit_stream/audit_stream.h"

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <array>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

#include "libs/common/domain/events/types.h"
#include "libs/common/domain/kinds/audit_stream/formats.h"
#include "libs/common/domain/kinds/audit_stream/notices.h"
#include "libs/common/domain/kinds/audit_stream/output.h"
#include "libs/common/domain/kinds/http/http.h"
#include "libs/common/domain/kinds/outcome.h"
#include "libs/common/domain/policy/policy.h"
#include "libs/common/domain/wire/request.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/proto_json.h"
#include "libs/common/platform/status.h"
#include "postern/internal/v1/audit.pb.h"
#include "postern/internal/v1/lease.pb.h"
#include "postern/v1/audit.pb.h"
#include "postern/v1/endpoint.pb.h"
#include "postern/v1/key.pb.h"

namespace postern::kinds::audit_stream {
namespace {

constexpr std::array<std::string_view, 1> kExclusiveFields{"audit_format"};
constexpr std::array<std::string_view, 1> kOptionFields{"audit_output"};

constexpr auto kFeatures = std::to_array<Feature>({
    {"audit_formats", "an audit stream in ECS, GELF or CEF",
     [](const v1::Endpoint& stream) {
       return stream.audit_format() > v1::Endpoint::SPLUNK_HEC;
     }},
    {"audit_filters", "an audit stream that filters",
     [](const v1::Endpoint& stream) { return Filters(stream.audit_output()); }},
    {"audit_checkpoints", "an audit stream that gets checkpoints",
     [](const v1::Endpoint& stream) {
       return stream.audit_output().checkpoints();
     }},
});

absl::Status Configure(const Draft& draft) {
  v1::Endpoint& endpoint = draft.endpoint;
  if (endpoint.audit_format() == v1::Endpoint::AUDIT_FORMAT_UNSPECIFIED)
    endpoint.set_audit_format(v1::Endpoint::JSON);
  const Format* format = FindFormat(endpoint.audit_format());
  if (format == nullptr)
    return Invalid("audit_format: is not JSON, SPLUNK_HEC, ECS, GELF or CEF");
  endpoint.set_ordered(true);
  if (format->bare) endpoint.mutable_wire_profile()->set_bare_payload(true);

  RETURN_IF_ERROR(
      ConfigureOutput(*endpoint.mutable_audit_output(), draft.secrets));
  if (endpoint.audit_output().ByteSizeLong() == 0)
    endpoint.clear_audit_output();

  RETURN_IF_ERROR(http::ConfigureRequests(draft));
  const v1::DeliveryPolicy& policy = endpoint.policy();
  return CheckAbsent(
      kKind,
      {{"types", !endpoint.types().empty() || endpoint.customer_types_only()},
       {"filters", !endpoint.filters().empty()},
       {"channels", !endpoint.channels().empty()},
       {"policy.max_attempts", policy.has_max_attempts()},
       {"policy.retry_delays", !policy.retry_delays().empty()},
       {"policy.give_up_after", policy.has_give_up_after()}});
}

void Reveal(const internal::v1::EndpointSecrets& secrets,
            v1::Endpoint& endpoint) {
  if (!secrets.audit_hash_key().empty())
    endpoint.mutable_audit_output()->set_hash_key(secrets.audit_hash_key());
}

// A stream must have no gaps, so it never gives up.
void AdjustDefaults(policy::Policy& defaults) {
  defaults.retry.max_attempts = std::numeric_limits<int>::max();
  defaults.give_up_after = absl::ZeroDuration();
}

class StreamRenderer final : public Renderer {
 public:
  explicit StreamRenderer(const Destination& destination)
      : format_(FindFormat(destination.endpoint.audit_format())),
        http_(http::MakeRenderer(
            destination, format_ == nullptr ? "" : format_->media_type)),
        output_(destination.endpoint.audit_output()),
        hash_key_(destination.secrets.audit_hash_key()),
        environment_(destination.endpoint.environment()),
        now_(destination.now) {}

  absl::Status Render(const wire::Webhook& webhook, Sources& sources,
                      internal::v1::SignedRequest& request) override {
    ASSIGN_OR_RETURN(const std::string body, BodyOf(webhook, sources));
    wire::Webhook filled = webhook;
    filled.payload = body;
    return http_->Render(filled, sources, request);
  }

 private:
  absl::StatusOr<std::string> BodyOf(const wire::Webhook& webhook,
                                     Sources& sources) const {
    if (format_ == nullptr)
      return absl::FailedPreconditionError(
          "only a later release knows its format");
    internal::v1::AuditRange range;
    if (webhook.type != events::kAuditEventType ||
        !FromJson(webhook.payload, range).ok())
      return Other(webhook);
    if (range.has_checkpoint())
      return format_->batch(std::array{CheckpointNotice(range.checkpoint())});
    if (range.has_anchor())
      return format_->batch(std::array{AnchorNotice(range.anchor())});
    ASSIGN_OR_RETURN(std::vector<v1::AuditEntry> entries,
                     sources.ReadAuditEntries({environment_, range.scope()},
                                              range.first(), range.last()));
    std::string body =
        format_->batch(ApplyOutput(output_, hash_key_, std::move(entries)));
    // A collector refuses an empty body, which would stop the stream at a gap.
    return body.empty() ? Other(webhook) : std::move(body);
  }

  std::string Other(const wire::Webhook& webhook) const {
    if (format_->other != nullptr) return format_->other(webhook.payload, now_);
    return format_->batch(
        std::array{OtherNotice(webhook.payload, webhook.id.event.time())});
  }

  const Format* const format_;
  const std::unique_ptr<Renderer> http_;
  const v1::AuditOutput output_;
  const std::string hash_key_;
  const std::string environment_;
  const absl::Time now_;
};

}  // namespace

constinit const Kind kKind{
    .number = v1::Endpoint::AUDIT_STREAM,
    .noun = "an audit stream",
    .audience = Audience::kTenants,
    .also_needs = v1::Key::READ_AUDIT,
    .signs = true,
    // A response may repeat personal fields, where no erasure would reach them.
    .keeps_responses = false,
    .exclusive_fields = kExclusiveFields,
    .option_fields = kOptionFields,
    .features = kFeatures,
    .configure = Configure,
    .reveal = Reveal,
    .adjust_defaults = AdjustDefaults,
    .make_renderer = Make<StreamRenderer>,
    .interpret = Interpret,
};

std::string RangePayload(std::string_view scope, int64_t first, int64_t last) {
  return fmt::format(R"({{"scope":{},"first":{},"last":{}}})",
                     json::Quote(scope), first, last);
}

std::string CheckpointPayload(const v1::AuditCheckpoint& checkpoint) {
  return json::Object().Json("checkpoint", ToJson(checkpoint)).Close();
}

std::string AnchorPayload(const v1::AuditAnchor& anchor) {
  return json::Object().Json("anchor", ToJson(anchor)).Close();
}

}  // namespace postern::kinds::audit_stream
