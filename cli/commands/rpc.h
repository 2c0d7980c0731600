#pragma once

#include <absl/status/status.h>
#include <absl/time/time.h>

#include <functional>
#include <string_view>

#include "cli/command.h"
#include "cli/config.h"
#include "cli/output.h"
#include "cli/request.h"
#include "libs/common/platform/status.h"

namespace postern::cli {

// A command that makes one call and prints its response.
template <typename Request, typename Response>
struct Rpc {
  std::string_view name;
  std::string_view summary;
  Parameters parameters;
  View view = Details;

  // Completes the request, once the parameters that name a field have set it.
  absl::Status (*finish)(const Arguments&, Request&) = nullptr;

  Parameter address = kAdminAddress;
  absl::Duration timeout = absl::Seconds(30);

  std::string_view examples;

  // If set, this runs instead of the single call.
  std::function<absl::Status(const Client&, Request&, Response&)> call;

  // NOLINTNEXTLINE(google-explicit-constructor): an Rpc is a kind of command.
  operator Command() const {
    return {
        .name = name,
        .summary = summary,
        .parameters = parameters + ConnectionParameters(address),
        .run = [*this](const Arguments& arguments) { return Run(arguments); },
        .examples = examples};
  }

  absl::Status Run(const Arguments& arguments) const {
    Request request;
    RETURN_IF_ERROR(FillRequest(arguments, request));
    if (finish != nullptr) RETURN_IF_ERROR(finish(arguments, request));
    ASSIGN_OR_RETURN(const Client client, Connect(arguments, address));
    Response response;
    RETURN_IF_ERROR(call ? call(client, request, response)
                         : client.Call(request, response, timeout));
    return Print(arguments, response, view);
  }
};

inline Parameters Paging() {
  return {{"--page-size", "N", "page_size",
           "The most to list, up to 500. Default: 50."},
          {"--page-token", "TOKEN", "page_token",
           "Continues from the previous page.", Form::kText}};
}

}  // namespace postern::cli
