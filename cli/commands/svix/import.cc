#include <string>
#include <utility>
#include <vector>

#include "cli/commands/commands.h"
#include "cli/commands/svix/copier.h"
#include "cli/commands/svix/source.h"
#include "cli/config.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/status.h"

namespace postern::cli {
namespace {

absl::Status PrintCounts(const Arguments& arguments, const SvixCopier& copier) {
  std::vector<Line> lines{{"", "CREATED", "UPDATED", "UNCHANGED", "REFUSED"}};
  json::Object object;
  for (const auto& [name, counts] : {std::pair("types", copier.types),
                                     {"applications", copier.applications},
                                     {"endpoints", copier.endpoints}}) {
    const auto [created, updated, unchanged, refused] = counts;
    lines.push_back({name, std::to_string(created), std::to_string(updated),
                     std::to_string(unchanged), std::to_string(refused)});
    object.Json(
        name,
        fmt::format(
            R"({{"created":{},"updated":{},"unchanged":{},"refused":{}}})",
            created, updated, unchanged, refused));
  }
  return Write(arguments.json ? object.Close() + "\n" : Align(lines));
}

absl::Status ImportSvix(const Arguments& arguments) {
  ASSIGN_OR_RETURN(
      SvixSource source,
      SvixSource::Open(*arguments.Get("--url"), *arguments.Get("--token")));
  ASSIGN_OR_RETURN(const Client client, Connect(arguments, kAdminAddress));
  const bool dry_run = arguments.IsOn("--dry-run");
  SvixCopier copier(source, client, dry_run);
  RETURN_IF_ERROR(copier.Run());
  if (dry_run) Say("This was a dry run: nothing was changed.");
  RETURN_IF_ERROR(PrintCounts(arguments, copier));
  if (copier.types.refused + copier.applications.refused +
          copier.endpoints.refused ==
      0)
    return absl::OkStatus();
  return Invalid(
      "some were refused; mend what the lines above name, and run this again");
}

}  // namespace

Command ImportFromCommands() {
  const Parameters own{
      {"--url", "URL", "", "Svix's server, such as https://api.svix.com.",
       Form::kValue, true},
      {"--token", "TOKEN", "", "Its API key, @FILE or -.", Form::kSecret, true},
      {"--dry-run", "", "", "Check and count, and change nothing.",
       Form::kSwitch}};
  return {
      .name = "import",
      .summary = "Copy what another webhook service has.",
      .subcommands = {{"svix",
                       "Copy Svix's event types, applications and endpoints. "
                       "Safe to repeat.",
                       own + ConnectionParameters(kAdminAddress), ImportSvix}},
      .examples =
          "postern import svix --url https://api.svix.com --token @svix-token "
          "--dry-run"};
}

}  // namespace postern::cli
