#include <fmt/core.h>

#include <string_view>

#include "libs/common/domain/scripts/transformation.h"
#include "libs/common/platform/status.h"

// Users get these as their own code, and may edit them.

namespace postern::scripts {
namespace {

constexpr std::string_view kCut = R"js(
// Shortens a text without splitting a character or an entity.
function cut(text, length) {
  if (text.length <= length) return text;
  return text.slice(0, length - 1).replace(/([\ud800-\udbff]|&\w{0,3})$/, "") + "…";
}
)js";

constexpr std::string_view kSlack = R"js(function handler(webhook) {
  // Slack would read these three as links and mentions.
  const escape = (text) => text.replace(/&/g, "&amp;").replace(/</g, "&lt;").replace(/>/g, "&gt;");
  const json = JSON.stringify(webhook.payload, null, 2).replace(/`/g, "\\u0060");
  webhook.payload = {
    text: webhook.eventType,
    blocks: [
      { type: "header", text: { type: "plain_text", text: cut(webhook.eventType, 150) } },
      {
        type: "section",
        text: { type: "mrkdwn", verbatim: true, text: "```" + cut(escape(json), 2990) + "```" },
      },
    ],
  };
  return webhook;
}
)js";

constexpr std::string_view kDiscord = R"js(function handler(webhook) {
  const json = JSON.stringify(webhook.payload, null, 2).replace(/`/g, "\\u0060");
  webhook.payload = {
    embeds: [{ title: webhook.eventType, description: "```json\n" + cut(json, 4000) + "\n```" }],
    // Nothing in an event may mention anyone.
    allowed_mentions: { parse: [] },
  };
  return webhook;
}
)js";

constexpr std::string_view kTeams = R"js(function handler(webhook) {
  // A text run is never read as Markdown. A message has 28 KB at most.
  const block = (run) => ({ type: "RichTextBlock", inlines: [{ type: "TextRun", ...run }] });
  const json = JSON.stringify(webhook.payload, null, 2);
  const card = {
    type: "AdaptiveCard",
    version: "1.4",
    body: [
      block({ text: webhook.eventType, weight: "Bolder", size: "Medium" }),
      block({ text: cut(json, 6000), fontType: "Monospace" }),
    ],
  };
  webhook.payload = {
    type: "message",
    attachments: [{ contentType: "application/vnd.microsoft.card.adaptive", content: card }],
  };
  return webhook;
}
)js";

}  // namespace

absl::StatusOr<std::string> CodeOf(v1::Endpoint::Template chat) {
  switch (chat) {
    case v1::Endpoint::SLACK:
      return fmt::format("{}{}", kSlack, kCut);
    case v1::Endpoint::DISCORD:
      return fmt::format("{}{}", kDiscord, kCut);
    case v1::Endpoint::TEAMS:
      return fmt::format("{}{}", kTeams, kCut);
    default:
      return Invalid("transformation_template: is not SLACK, DISCORD or TEAMS");
  }
}

}  // namespace postern::scripts
