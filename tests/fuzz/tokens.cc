// Each line of the input is read as every kind of id, page token and lease.

#include <absl/strings/ascii.h>

#include <string>
#include <string_view>

#include "libs/common/domain/ids.h"
#include "libs/common/platform/text.h"
#include "services/admin/paging.h"
#include "services/dispatcher/lease_names.h"
#include "tests/fuzz/fuzz.h"

namespace postern::fuzz {
namespace {

// Case and white space are the only ways in which two spellings may differ.
std::string Plain(const std::string& text) {
  std::string plain = absl::AsciiStrToLower(text);
  std::erase_if(plain, absl::ascii_isspace);
  return plain;
}

void CheckIds(const std::string& text) {
  if (const auto id = EventId::Parse(text); id.ok()) {
    REQUIRE(id->ToString() == Plain(text));
    const EventId first = EventId::FirstAt(id->time());
    REQUIRE(first <= *id && first.time() == id->time());
  }
  if (const auto id = DeliveryId::Parse(text); id.ok())
    REQUIRE(id->ToString() == Plain(text));
  if (const auto id = ParseEndpointId(text); id.ok())
    REQUIRE(FormatEndpointId(*id) == Plain(text));
}

// An empty token is the start of a list, which no page hands out.
void CheckPageTokens(const std::string& text) {
  if (text.empty()) return;
  if (const auto mark = admin::ParseBookmark(text); mark.ok()) {
    REQUIRE(mark->time >= absl::UnixEpoch());
    const auto again = admin::ParseBookmark(admin::ToToken(*mark));
    REQUIRE(again.ok() && again->time == mark->time && again->id == mark->id);
  }
  if (const auto parsed = admin::ParsePosition(text); parsed.ok()) {
    const Position& position = parsed->value();
    const auto again = admin::ParsePosition(admin::ToToken(position));
    REQUIRE(again.ok() && again->value().event == position.event &&
            again->value().endpoint == position.endpoint &&
            again->value().sequence == position.sequence);
  }
}

void CheckLease(const std::string& text) {
  google::protobuf::RepeatedPtrField<std::string> names;
  *names.Add() = text;
  const auto keys = dispatcher::ParseLeases(names);
  if (!keys.ok()) {
    // The error quotes the caller's text, and must be safe to log.
    const std::string_view message = Message(keys.status());
    REQUIRE(Printable(message, message.size()) == message);
    return;
  }
  REQUIRE(keys->size() == 1 && keys->front().stage == Stage::kLeased);
  REQUIRE(dispatcher::LeaseName(keys->front()) == Plain(text));
}

void Run(std::string_view input) {
  while (!input.empty()) {
    const std::string line(TakeUntil('\n', input));
    CheckIds(line);
    CheckPageTokens(line);
    CheckLease(line);
  }
}

}  // namespace
}  // namespace postern::fuzz

FUZZ_TARGET(postern::fuzz::Run)
