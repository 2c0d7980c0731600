#include "services/sender/resolver.h"

#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <future>
#include <memory>
#include <string>
#include <vector>

#include "libs/common/domain/guard/address.h"
#include "libs/common/platform/loop/wakeup.h"

namespace postern {
namespace {

using Addresses = std::vector<guard::Address>;

// The resolver is given a lookup that asks nobody, and nothing connects to its
// answers.
TEST(Resolver, ManyThreadsShareOneLookupOfEachName) {
  constexpr int kNames = 20;
  const guard::Address address = *guard::Address::Parse("127.0.0.1");
  const auto lookups = std::make_shared<std::atomic<int>>(0);
  loop::Wakeup progress;
  sender::Resolver resolver(
      [=](const std::string& /*host*/) {
        ++*lookups;
        return Addresses{address};
      },
      [&] { progress.Notify(); }, {.answer_life = std::chrono::hours(1)});

  const auto find = [&](int name) {
    while (true) {
      const uint64_t mark = progress.Mark();
      const auto found = resolver.Find(std::to_string(name) + ".test");
      if (const auto* addresses = std::get_if<Addresses>(&found))
        return *addresses;
      progress.Wait(mark, absl::InfiniteDuration());
    }
  };
  std::array<std::future<void>, 8> threads;
  for (auto& thread : threads) {
    thread = std::async(std::launch::async, [&] {
      for (int name = 0; name < kNames; ++name)
        EXPECT_EQ(find(name), Addresses{address});
    });
  }
  for (auto& thread : threads) thread.get();
  EXPECT_EQ(*lookups, kNames);
}

}  // namespace
}  // namespace postern
