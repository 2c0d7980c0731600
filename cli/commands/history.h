#pragma once

#include "cli/calls.h"
#include "cli/commands/rpc.h"

// What the commands that search history, or work through it, have in common.

namespace postern::cli {

inline constexpr Parameter kResume{"--resume", "TOKEN", "resume_token",
                                   "Carry on where an earlier run stopped."};
inline constexpr Parameter kDryRun{"--dry-run", "", "dry_run",
                                   "Count, and change nothing.", Form::kSwitch};

// The flags that choose events, and with them their deliveries.
inline Parameters EventFilter() {
  return {
      {"--tenant", "TENANT", "tenant", "Only this tenant's events."},
      {"--type", "TYPE", "type", "Only this type, or a prefix like a.*."},
      {"--since", "TIME", "since",
       "Only events from this RFC 3339 time or UTC day on, or an age like 2h.",
       Form::kPastTime},
      {"--until", "TIME", "until",
       "Only events before this RFC 3339 time or UTC day, or an age like 2h.",
       Form::kPastTime}};
}

// The command for a call that has a `resume_token`. Its `call`, if it has one,
// runs after the last step.
template <typename Request, typename Response>
Command InSteps(Rpc<Request, Response> rpc) {
  rpc.parameters.push_back(kResume);
  Command command = rpc;
  command.run = [rpc](const Arguments& arguments) {
    StopSignal stop;
    Rpc<Request, Response> stepping = rpc;
    stepping.call = [&](const Client& client, auto& request, auto& total) {
      RETURN_IF_ERROR(CallInSteps(client, stop, request, total));
      return rpc.call ? rpc.call(client, request, total) : absl::OkStatus();
    };
    return stepping.Run(arguments);
  };
  return command;
}

}  // namespace postern::cli
