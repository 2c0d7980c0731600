#include <absl/status/status.h>

#include <string>

#include "cli/commands/commands.h"
#include "cli/commands/emit_file.h"
#include "cli/commands/rpc.h"
#include "cli/input.h"
#include "cli/terminal.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "postern/v1/event.pb.h"

namespace postern::cli {
namespace {

// The largest payload, and the line ending that an editor adds to it.
constexpr size_t kMaxFileBytes = (1 << 20) + 2;

absl::Status ReadPayload(const Arguments& arguments, v1::EmitRequest& request) {
  if (!arguments.Get("PAYLOAD"))
    return Invalid(
        "give a TYPE and a PAYLOAD, or --file; see `postern emit --help`");
  for (const char* flag : {"--batch", "--dry-run"})
    if (arguments.Get(flag)) return Invalid("{}: is only for --file", flag);
  const std::string argument = *arguments.Get("PAYLOAD");
  ASSIGN_OR_RETURN(const std::string text,
                   Annotate("payload", ReadInput(argument, kMaxFileBytes)));
  if (const absl::Status status = json::Check(text); !status.ok()) {
    return Invalid("payload: {}{}", Message(status),
                   text == argument
                       ? "; put JSON in single quotes, or name a file as @FILE"
                       : "");
  }
  request.set_payload(std::string(Trim(text)));
  return absl::OkStatus();
}

std::string EventId(const google::protobuf::Message& response) {
  return Escape(dynamic_cast<const v1::EmitResponse&>(response).event_id()) +
         "\n";
}

}  // namespace

Command EmitCommand() {
  Command command = Rpc<v1::EmitRequest, v1::EmitResponse>{
      .name = "emit",
      .summary = "Store an event and print its id, or store a file of events.",
      .parameters =
          {
              {"TYPE", "", "type", "The event's type, such as invoice.paid.",
               Form::kValue, false},
              {"PAYLOAD", "", "", "JSON text, @FILE, or - for standard input.",
               Form::kValue, false},
              {"--file", "FILE", "",
               "Events as JSON Lines or a JSON array, or - for standard "
               "input."},
              {"--dry-run", "", "",
               "With --file: check and count, and store nothing.",
               Form::kSwitch},
              {"--batch", "NAME", "",
               "With --file: a new name makes the same lines new events."},
              {"--tenant", "TENANT", "tenant", "Whose event it is."},
              {"--channels", "A,B", "channels",
               "An endpoint that has channels gets it only if they share one.",
               Form::kList},
              {"--idempotency-key", "KEY", "idempotency_key",
               "A repeat with this key returns the first event's id."},
              {"--ordering-key", "KEY", "ordering_key",
               "Ordered endpoints get one key's events one at a time."},
              {"--deliver-at", "TIME", "deliver_at",
               "Send nothing before this RFC 3339 time, or a wait like 10m."},
              {"--expires-at", "TIME", "expires_at",
               "Send nothing after this RFC 3339 time, or a wait like 10m."},
              {"--redact", "POINTER", "redact",
               "A JSON Pointer to blank in storage once sent. Repeatable.",
               Form::kRepeated},
              {"--traceparent", "CONTEXT", "traceparent",
               "A W3C trace context to pass to receivers."},
          },
      .view = EventId,
      .finish = ReadPayload,
      .address = kRelayAddress};
  command.run = [one = command.run](const Arguments& arguments) {
    return arguments.Get("--file") ? EmitFile(arguments) : one(arguments);
  };
  return command;
}

}  // namespace postern::cli
