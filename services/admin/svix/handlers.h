#pragma once

#include <absl/status/statusor.h>

#include "postern/svix/application.pb.h"
#include "postern/svix/endpoint.pb.h"
#include "postern/svix/event_type.pb.h"
#include "postern/svix/history.pb.h"
#include "services/admin/call.h"

// The calls of postern.svix. Each converts its request, has Postern's own code
// do the work, and converts back.

namespace postern::admin {

absl::StatusOr<svix::Application> SvixCreateApplication(
    const Call& call, const svix::CreateApplicationRequest& request);
absl::StatusOr<svix::ApplicationPage> SvixListApplications(
    const Call& call, const svix::ListApplicationsRequest& request);
absl::StatusOr<svix::Application> SvixGetApplication(
    const Call& call, const svix::GetApplicationRequest& request);
absl::StatusOr<svix::Application> SvixPutApplication(
    const Call& call, const svix::PutApplicationRequest& request);
absl::StatusOr<svix::Application> SvixPatchApplication(
    const Call& call, const svix::PatchApplicationRequest& request);
absl::StatusOr<svix::Nothing> SvixDeleteApplication(
    const Call& call, const svix::DeleteApplicationRequest& request);
absl::StatusOr<svix::Portal> SvixOpenPortal(
    const Call& call, const svix::OpenPortalRequest& request);
absl::StatusOr<svix::Nothing> SvixLogOut(const Call& call,
                                         const svix::LogOutRequest& request);

absl::StatusOr<svix::Endpoint> SvixCreateEndpoint(
    const Call& call, const svix::CreateEndpointRequest& request);
absl::StatusOr<svix::EndpointPage> SvixListEndpoints(
    const Call& call, const svix::ListEndpointsRequest& request);
absl::StatusOr<svix::Endpoint> SvixGetEndpoint(
    const Call& call, const svix::GetEndpointRequest& request);
absl::StatusOr<svix::Endpoint> SvixPutEndpoint(
    const Call& call, const svix::PutEndpointRequest& request);
absl::StatusOr<svix::Endpoint> SvixPatchEndpoint(
    const Call& call, const svix::PatchEndpointRequest& request);
absl::StatusOr<svix::Nothing> SvixDeleteEndpoint(
    const Call& call, const svix::DeleteEndpointRequest& request);
absl::StatusOr<svix::Secret> SvixGetSecret(
    const Call& call, const svix::GetSecretRequest& request);
absl::StatusOr<svix::Secret> SvixRotateSecret(
    const Call& call, const svix::RotateSecretRequest& request);
absl::StatusOr<svix::Headers> SvixGetHeaders(
    const Call& call, const svix::GetHeadersRequest& request);
absl::StatusOr<svix::Nothing> SvixPutHeaders(
    const Call& call, const svix::PutHeadersRequest& request);
absl::StatusOr<svix::Nothing> SvixPatchHeaders(
    const Call& call, const svix::PatchHeadersRequest& request);

absl::StatusOr<svix::EventType> SvixCreateEventType(
    const Call& call, const svix::CreateEventTypeRequest& request);
absl::StatusOr<svix::EventTypePage> SvixListEventTypes(
    const Call& call, const svix::ListEventTypesRequest& request);
absl::StatusOr<svix::EventType> SvixGetEventType(
    const Call& call, const svix::GetEventTypeRequest& request);
absl::StatusOr<svix::EventType> SvixPutEventType(
    const Call& call, const svix::PutEventTypeRequest& request);
absl::StatusOr<svix::EventType> SvixPatchEventType(
    const Call& call, const svix::PatchEventTypeRequest& request);
absl::StatusOr<svix::Nothing> SvixDeleteEventType(
    const Call& call, const svix::DeleteEventTypeRequest& request);

absl::StatusOr<svix::MessagePage> SvixListMessages(
    const Call& call, const svix::ListMessagesRequest& request);
absl::StatusOr<svix::Message> SvixGetMessage(
    const Call& call, const svix::GetMessageRequest& request);
absl::StatusOr<svix::Nothing> SvixDeleteMessageContent(
    const Call& call, const svix::DeleteMessageContentRequest& request);
absl::StatusOr<svix::MessagePage> SvixListEndpointMessages(
    const Call& call, const svix::ListEndpointMessagesRequest& request);
absl::StatusOr<svix::EndpointPage> SvixListDestinations(
    const Call& call, const svix::ListDestinationsRequest& request);
absl::StatusOr<svix::AttemptPage> SvixListMessageAttempts(
    const Call& call, const svix::ListMessageAttemptsRequest& request);
absl::StatusOr<svix::AttemptPage> SvixListEndpointAttempts(
    const Call& call, const svix::ListEndpointAttemptsRequest& request);
absl::StatusOr<svix::Attempt> SvixGetAttempt(
    const Call& call, const svix::GetAttemptRequest& request);
absl::StatusOr<svix::Nothing> SvixDeleteAttemptContent(
    const Call& call, const svix::DeleteAttemptContentRequest& request);
absl::StatusOr<svix::Stats> SvixGetStats(const Call& call,
                                         const svix::GetStatsRequest& request);
absl::StatusOr<svix::Nothing> SvixResend(const Call& call,
                                         const svix::ResendRequest& request);
absl::StatusOr<svix::Task> SvixRecover(const Call& call,
                                       const svix::RecoverRequest& request);
absl::StatusOr<svix::Message> SvixSendExample(
    const Call& call, const svix::SendExampleRequest& request);

}  // namespace postern::admin
