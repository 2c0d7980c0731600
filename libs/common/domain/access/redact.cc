#include "libs/common/domain/access/redact.h"

#include <string>

namespace postern::access {
namespace {

// An error can quote a host's name or address, unless it is only a status.
void RedactError(std::string& error) {
  if (!error.empty() && !error.starts_with("HTTP "))
    error = "an error that only the host may read";
}

}  // namespace

void Redact(const v1::Key& caller, const Endpoint& resource,
            v1::Endpoint& endpoint) {
  if (!May(caller, Action::kRead, EndpointField{"labels"}))
    endpoint.clear_labels();
  if (!May(caller, Action::kRead, EndpointField{"external_id"}))
    endpoint.clear_external_id();
  if (May(caller, Action::kInspect, resource)) return;
  endpoint.clear_url();
  endpoint.clear_header_names();
  endpoint.clear_oauth2();
  endpoint.clear_tls();
  endpoint.clear_aws();
  endpoint.clear_login();
  endpoint.clear_rabbitmq();
  endpoint.clear_transformation();
  RedactError(*endpoint.mutable_health()->mutable_last_error());
}

void Redact(const v1::Key& caller, const Endpoint& resource,
            v1::Delivery& delivery) {
  if (May(caller, Action::kInspect, resource)) return;
  delivery.clear_url();
  for (v1::Attempt& attempt : *delivery.mutable_attempts()) {
    attempt.clear_response();
    attempt.clear_response_headers();
    RedactError(*attempt.mutable_error());
  }
}

void Redact(const v1::Key& caller, v1::EventType& type) {
  if (May(caller, Action::kInspect, EventType{type.customer_visible()})) return;
  type.clear_no_consumer_reason();
  type.clear_redact();
  type.clear_schema_mode();
  type.clear_search();
}

void Redact(const v1::Key& caller, v1::Event& event) {
  if (IsCustomer(caller)) event.clear_schema_violation();
}

}  // namespace postern::access
