#include <gmock/gmock.h>

#include <optional>
#include <string>
#include <vector>

#include "libs/common/platform/json/json.h"

namespace postern {
namespace {

using testing::ElementsAre;

TEST(Find, GivesEachValueAsItIsWritten) {
  const std::vector<std::string> pointers{"/a/1", "/a",   "/b~1c",
                                          "/d",   "/a/2", "/a/01"};
  EXPECT_THAT(
      json::Find(R"({"a": [0, 1.10 ], "b\/c":"x", "d":1, "d":null})", pointers),
      ElementsAre("1.10", "[0, 1.10 ]", R"("x")", "null", "", ""));
}

TEST(CanonicalScalar, IsTheSameOnlyForTheSameMeaning) {
  const std::vector<std::vector<std::string>> meanings{
      {"100", "1e2", "1.00E+2", "1000e-1"},
      {"0", "-0", "0.0e99"},
      {"-100"},
      {"9007199254740992"},
      {"9007199254740993"},
      {"1e400"},
      {R"("100")"},
      {R"("é😀")", R"("\u00e9\ud83d\ude00")"},
      {"true"},
      {R"("true")"},
      {"null"}};
  for (const auto& these : meanings) {
    for (const auto& those : meanings) {
      for (const std::string& text : these) {
        EXPECT_EQ(
            json::CanonicalScalar(text) == json::CanonicalScalar(those.front()),
            these == those)
            << text << " and " << those.front();
      }
    }
  }
  EXPECT_EQ(json::CanonicalScalar("[]"), std::nullopt);
}

}  // namespace
}  // namespace postern
