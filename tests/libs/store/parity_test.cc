#include <absl/status/status.h>
#include <absl/time/time.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cstdint>
#include <functional>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "libs/common/domain/events/event.h"
#include "libs/common/platform/db/params.h"
#include "libs/common/platform/db/statement.h"
#include "libs/common/platform/status.h"
#include "tests/support/database.h"

// CheckEvent and postern.emit() hold the same rules in two languages.

namespace postern {
namespace {

using Text = db::Value<std::string_view>;
using Time = db::Value<absl::Time>;

constexpr db::Statement kEmit{"emit", R"(
  SELECT emit($1::text, $2::text, tenant => $3::text, ordering_key => $4::text, traceparent => $5::text,
              environment => $6::text, redact => $7::text[],
              deliver_at => nullif($8::timestamptz, 'infinity'), expires_at => nullif($9::timestamptz, 'infinity')))"};

constexpr db::Statement kEmitWithChannels{"emit_with_channels", R"(
  SELECT emit($1::text, $2::text, tenant => $3::text, ordering_key => $4::text, traceparent => $5::text,
              environment => $6::text, redact => $7::text[],
              deliver_at => nullif($8::timestamptz, 'infinity'), expires_at => nullif($9::timestamptz, 'infinity'),
              channels => $10::text[]))"};

absl::Status Emit(const db::Statement& statement, const events::Event& event,
                  const auto&... more) {
  static const auto db = MigratedDatabase();
  return RunWith(*db, statement, Text(event.type), Text(event.payload),
                 Text(event.tenant), Text(event.ordering_key),
                 Text(event.traceparent), Text(event.environment),
                 db::Array<std::string_view>(event.redact),
                 Time(event.deliver_at.value_or(absl::InfiniteFuture())),
                 Time(event.expires_at.value_or(absl::InfiniteFuture())),
                 more...)
      .status();
}

void ExpectSameVerdict(const events::Event& event) {
  const absl::Status in_sql = Emit(kEmitWithChannels, event,
                                   db::Array<std::string_view>(event.channels));
  if (event.channels.empty()) RC_ASSERT(Emit(kEmit, event) == in_sql);
  const absl::Status in_cpp = events::CheckEvent(event);
  RC_ASSERT(in_sql.ok() == in_cpp.ok());
  const std::string_view field =
      Message(in_cpp).substr(0, Message(in_cpp).find(':'));
  if (!in_cpp.ok())
    RC_ASSERT(Message(in_sql).starts_with(fmt::format("database: {}:", field)));
}

rc::Gen<std::string> TextOf(std::vector<std::string> pieces, int most) {
  return rc::gen::map(
      rc::gen::resize(most, rc::gen::container<std::vector<std::string>>(
                                rc::gen::elementOf(std::move(pieces)))),
      [](const auto& parts) {
        return std::accumulate(parts.begin(), parts.end(), std::string());
      });
}

events::Event Plain() {
  return {.environment = "default", .type = "a.b", .payload = "{}"};
}

RC_GTEST_PROP(Parity, OnAnyPayload, ()) {
  std::string payload =
      R"({"a":[1.5e3,-0,true,null],"b\u0000":"\"[é\\","c":{}})";
  const auto noise = TextOf({"[", "]", "{", "}", "\"", "\\", ",", ":", "0", "e",
                             ".", "-", " ", "\n", "\\ud800", "\f"},
                            2);
  payload.replace(*rc::gen::inRange<size_t>(0, payload.find("é")),
                  *rc::gen::inRange(0, 2), *noise);
  events::Event event = Plain();
  event.payload = payload;
  ExpectSameVerdict(event);
}

RC_GTEST_PROP(Parity, OnDepthWithBracketsInStrings, ()) {
  std::string payload =
      "\"" + *TextOf({"[", "{", "]", "\\\\", "\\\""}, 200) + "\"";
  for (int depth = *rc::gen::element(1, 127, 128, 129); depth > 0; --depth) {
    payload = *rc::gen::arbitrary<bool>() ? "[0," + payload + "]"
                                          : R"({"\\":)" + payload + "}";
  }
  events::Event event = Plain();
  event.payload = payload;
  ExpectSameVerdict(event);
}

RC_GTEST_PROP(Parity, OnAnyOtherField, ()) {
  const auto name = TextOf({"postern", ".", "a", "/", "é", " ", "\n", "*",
                            std::string(63, 'x'), std::string(254, 'x')},
                           3);
  const auto time = rc::gen::map(
      rc::gen::element<int64_t>(-1, 0, 5, 253'402'300'799, 253'402'300'800),
      absl::FromUnixSeconds);
  const std::vector<std::function<void(events::Event&)>> changes{
      [&](events::Event& e) { e.type = *name; },
      [&](events::Event& e) { e.tenant = *name; },
      [&](events::Event& e) { e.environment = *name; },
      [&](events::Event& e) { e.ordering_key = *name; },
      [&](events::Event& e) {
        e.channels.assign(*rc::gen::element(1, 10, 11), *name);
      },
      [&](events::Event& e) { e.deliver_at = *time; },
      [&](events::Event& e) { e.expires_at = *time; },
      [&](events::Event& e) {
        e.redact.assign(*rc::gen::element(1, 32, 33),
                        *TextOf({"/", "~", "0", "2", "\n"}, 4));
      }};
  events::Event event = Plain();
  for (int i = 0; i < 2; ++i)
    changes[*rc::gen::inRange<size_t>(0, changes.size())](event);
  ExpectSameVerdict(event);
}

RC_GTEST_PROP(Parity, OnAnyTraceparent, ()) {
  static const auto db = MigratedDatabase();
  const auto one = [](const auto&... texts) {
    return *rc::gen::element<std::string>(texts...);
  };
  std::string header =
      one("", " ", "\t") + one("00", "01", "ff") + "-" +
      one("0af7651916cd43dd8448eb211c80319c", std::string(32, '0')) + "-" +
      one("b7ad6b7169203331", std::string(16, '0')) + "-" +
      one("00", "01", "0a", "ff") + one("", " ", "-", "-more", "0");
  header.replace(*rc::gen::inRange(0, 55), *rc::gen::inRange(0, 2),
                 *TextOf({"f", "F", "-", "é"}, 1));
  RC_ASSERT(Must(RunWith(*db, {"trace", "SELECT trace_context($1::text)"},
                         Text(header)))
                .Get<std::string_view>(0) == events::TraceContext(header));
}

}  // namespace
}  // namespace postern
