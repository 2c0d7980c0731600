#include "libs/common/platform/settings/settings.h"

#include <absl/status/statusor.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "libs/common/platform/settings/catalog.h"
#include "tests/support/status.h"

namespace postern {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;

class LoadingSettings : public testing::Test {
 protected:
  void SetUp() override {
    for (const settings::Role role :
         {settings::Role::kRelay, settings::Role::kDispatcher,
          settings::Role::kSender, settings::Role::kSweeper,
          settings::Role::kAdmin}) {
      for (const std::string& name : settings::VariablesOf(role))
        unsetenv(name.c_str());
    }
    setenv("POSTERN_DATABASE_URL", "dbname=shop", 1);
    setenv("POSTERN_MASTER_KEY", "read later, by the keyring", 1);
    setenv("POSTERN_RELAY_TOKEN", "relay-0123456789", 1);
    setenv("POSTERN_SENDER_TOKEN", "sender-0123456789", 1);
  }

  static absl::StatusOr<std::optional<settings::Settings>> Load(
      settings::Role role, std::vector<const char*> flags = {}) {
    flags.insert(flags.begin(), "service");
    return settings::LoadSettings(role, static_cast<int>(flags.size()),
                                  flags.data());
  }
};

TEST_F(LoadingSettings, AFlagBeatsAVariableWhichBeatsTheDefault) {
  EXPECT_EQ(Must(Load(settings::Role::kSweeper))->stranded_after,
            absl::Seconds(60));
  setenv("POSTERN_STRANDED_AFTER", "90s\n", 1);
  EXPECT_EQ(Must(Load(settings::Role::kSweeper))->stranded_after,
            absl::Seconds(90));
  EXPECT_EQ(Must(Load(settings::Role::kSweeper, {"--stranded-after", "2m"}))
                ->stranded_after,
            absl::Minutes(2));
}

TEST_F(LoadingSettings, ABadValueNamesItsFlagAndVariable) {
  setenv("POSTERN_RECLAIM_AFTER", "30", 1);
  EXPECT_THAT(
      Load(settings::Role::kRelay),
      IsRefused("reclaim_after (--reclaim-after, POSTERN_RECLAIM_AFTER)"));
}

TEST_F(LoadingSettings, AServiceNeedsAndReadsOnlyItsOwn) {
  EXPECT_EQ(Must(Load(settings::Role::kSender))->database_url, "");
  unsetenv("POSTERN_DATABASE_URL");
  EXPECT_TRUE(Load(settings::Role::kSender).ok());
  EXPECT_THAT(Load(settings::Role::kRelay),
              IsRefused("POSTERN_DATABASE_URL): is required"));
}

TEST_F(LoadingSettings, AMistypedFlagIsNamedWithoutItsValue) {
  for (const auto& flags : {std::vector{"--master-kye", "hunter2"},
                            std::vector{"--master-kye=hunter2"}}) {
    const absl::Status status = Load(settings::Role::kAdmin, flags).status();
    EXPECT_THAT(status, IsRefused("--master-kye"));
    EXPECT_THAT(status.ToString(), Not(HasSubstr("hunter2")));
  }
  EXPECT_THAT(Load(settings::Role::kAdmin, {"stray"}), IsRefused("see --help"));
}

TEST_F(LoadingSettings, AnEmptyRetentionIsOffAndAnAbsentOneIsTheDefault) {
  EXPECT_EQ(Must(Load(settings::Role::kSweeper))->retain_events,
            absl::Hours(30 * 24));
  for (const char* off : {"", " ", "off", "OFF"}) {
    setenv("POSTERN_RETAIN_EVENTS", off, 1);
    EXPECT_EQ(Must(Load(settings::Role::kSweeper))->retain_events,
              absl::ZeroDuration());
  }
  EXPECT_THAT(Load(settings::Role::kSweeper, {"--retain-events", "0d"}),
              IsRefused("at once or never"));
}

TEST_F(LoadingSettings, ATimeOfDayIsReadAsPeopleWriteIt) {
  for (const char* time : {"03:10", "3:10", "03:10 UTC", "3:10utc"}) {
    EXPECT_EQ(Must(Load(settings::Role::kSweeper, {"--prune-time", time}))
                  ->prune_time,
              absl::Minutes(190));
  }
  for (const char* time : {"", "3", "24:00", "03:60", "3:10pm", "03:10 CET"}) {
    EXPECT_THAT(Load(settings::Role::kSweeper, {"--prune-time", time}),
                IsRefused("is not a UTC time of day"))
        << time;
  }
}

TEST_F(LoadingSettings, ASwitchTakesAValueOrNone) {
  EXPECT_FALSE(Must(Load(settings::Role::kSender))->allow_loopback);
  EXPECT_TRUE(Must(Load(settings::Role::kSender, {"--allow-loopback"}))
                  ->allow_loopback);
  setenv("POSTERN_ALLOW_LOOPBACK", "ON", 1);
  EXPECT_TRUE(Must(Load(settings::Role::kSender))->allow_loopback);
  EXPECT_FALSE(Must(Load(settings::Role::kSender, {"--allow-loopback=false"}))
                   ->allow_loopback);
}

TEST_F(LoadingSettings, ATimeoutThatCouldOutlastItsLeaseIsRefused) {
  EXPECT_THAT(Load(settings::Role::kDispatcher, {"--request-timeout=60s"}),
              IsRefused("must be shorter than stranded_after"));
}

TEST_F(LoadingSettings, ASenderCannotShareTheRelaysToken) {
  EXPECT_THAT(
      Load(settings::Role::kDispatcher, {"--sender-token=relay-0123456789"}),
      IsRefused("must differ from relay_token"));
}

TEST_F(LoadingSettings, HelpNeedsNoSettingsAndShowsNoSecret) {
  unsetenv("POSTERN_DATABASE_URL");
  testing::internal::CaptureStdout();
  const auto settings = Load(settings::Role::kRelay, {"--help"});
  const std::string help = testing::internal::GetCapturedStdout();
  EXPECT_FALSE(Must(settings).has_value());
  EXPECT_THAT(help, HasSubstr("--relay-token"));
  EXPECT_THAT(help, Not(HasSubstr("relay-0123456789")));
}

TEST(Catalog, NamesAreUniqueAndDefaultsAreValid) {
  std::set<std::string_view> names;
  settings::Settings settings;
  for (const settings::Setting& setting : settings::Catalog()) {
    EXPECT_TRUE(names.insert(setting.name).second) << setting.name;
    EXPECT_EQ(
        settings::SetSetting(settings, setting.name, setting.fallback).ok(),
        !setting.help.ends_with("Required."))
        << setting.name;
  }
}

TEST(Catalog, TheSenderIsGivenNoDatabaseOrSigningSecrets) {
  const std::vector<std::string> secrets = {
      "POSTERN_DATABASE_URL", "POSTERN_MASTER_KEY", "POSTERN_RELAY_TOKEN"};
  EXPECT_THAT(settings::VariablesOf(settings::Role::kDispatcher),
              IsSupersetOf(secrets));
  for (const std::string& secret : secrets) {
    EXPECT_THAT(settings::VariablesOf(settings::Role::kSender),
                Not(Contains(secret)));
  }
}

TEST(SetSetting, OffMeansZeroWhereZeroIsAllowed) {
  settings::Settings settings = settings::DefaultSettings();
  Must(settings::SetSetting(settings, "breaker_threshold", "off"));
  Must(settings::SetSetting(settings, "give_up_after", "OFF"));
  EXPECT_EQ(settings.breaker_threshold, 0);
  EXPECT_EQ(settings.give_up_after, absl::ZeroDuration());
}

TEST(SetSetting, RefusesABadValueByName) {
  const std::pair<const char*, const char*> cases[] = {
      {"max_attempts", "0"},       {"max_attempts", "off"},
      {"max_attempts", "1.5"},     {"max_attempts", "4294967297"},
      {"stranded_after", "off"},   {"stranded_after", "25h"},
      {"schema", "a\"; DROP"},     {"schema", "pg_postern"},
      {"listen", "7451"},          {"listen", "localhost:65536"},
      {"log_level", "loud"},       {"relay_token", "short"},
      {"allow_loopback", "maybe"}, {"no_such_setting", "1"}};
  for (const auto& [name, text] : cases) {
    settings::Settings settings;
    EXPECT_THAT(settings::SetSetting(settings, name, text), IsRefused(name))
        << text;
  }
}

}  // namespace
}  // namespace postern
