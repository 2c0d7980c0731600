#include "services/relay/emitter.h"

#include <absl/status/statusor.h>
#include <gtest/gtest.h>

#include <array>
#include <future>
#include <memory>
#include <set>

#include "libs/common/domain/events/event.h"
#include "libs/common/domain/ids.h"
#include "tests/support/database.h"

namespace postern {
namespace {

using Answer = absl::StatusOr<EventId>;

std::future<Answer> Emit(relay::Emitter& emitter, const events::Event& event) {
  const auto answer = std::make_shared<std::promise<Answer>>();
  std::future<Answer> future = answer->get_future();
  emitter.Emit({[event](const auto& opened) { opened(event); },
                [answer](const Answer& id) { answer->set_value(id); }});
  return future;
}

TEST(Emitter, CallsFromManyThreadsEachGetTheirOwnAnswer) {
  const auto db = MigratedDatabase();
  relay::Emitter emitter(*db, absl::Seconds(10), [] {});
  const auto caller = [&] {
    std::set<EventId> ids;
    for (int i = 0; i < 20; ++i) {
      events::Event event{
          .environment = "default", .type = "a.b", .payload = "{}"};
      ids.insert(Must(Emit(emitter, event).get()));
      event.idempotency_key = "shared";
      ids.insert(Must(Emit(emitter, event).get()));
      event.payload = "{";
      EXPECT_THAT(Emit(emitter, event).get(), IsRefused("payload"));
    }
    return ids;
  };

  std::array<std::future<std::set<EventId>>, 8> callers;
  for (auto& one : callers) one = std::async(std::launch::async, caller);
  std::set<EventId> all;
  for (auto& one : callers) all.merge(one.get());
  EXPECT_EQ(all.size(), 8 * 20 + 1);
  EXPECT_EQ(Must(RunSql(*db, "SELECT count(*) FROM outbox")).Get<int>(0),
            8 * 20 + 1);
}

}  // namespace
}  // namespace postern
