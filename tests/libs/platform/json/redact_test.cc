#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <string>
#include <string_view>
#include <vector>

#include "libs/common/platform/json/json.h"
#include "tests/libs/platform/json/documents.h"
#include "tests/support/status.h"

namespace postern {
namespace {

std::string Redact(std::string_view text,
                   const std::vector<std::string>& pointers) {
  return json::Redact(text, pointers);
}

TEST(CheckPointer, AcceptsRfc6901) {
  for (const char* pointer : {"", "/", "//", "/a/0", "/a~0b~1", "/ é"}) {
    EXPECT_TRUE(json::CheckPointer(pointer).ok()) << pointer;
  }
}

TEST(CheckPointer, RefusesOtherPathsByCause) {
  for (const char* pointer : {"code", "$.code", "#/code", " /code"}) {
    EXPECT_THAT(json::CheckPointer(pointer), IsRefused("must begin with /"));
  }
  for (const char* pointer : {"/~", "/a~2", "/~0~", "/~~0"}) {
    EXPECT_THAT(json::CheckPointer(pointer), IsRefused("write ~ as ~0"));
  }
}

TEST(Redact, KeepsEveryOtherByte) {
  EXPECT_EQ(
      Redact(R"({"z":1.10, "code" : 4711 ,"n":9007199254740993})", {"/code"}),
      R"({"z":1.10, "code" : "[redacted]" ,"n":9007199254740993})");
}

TEST(Redact, TheEmptyPointerNamesTheWholeDocument) {
  EXPECT_EQ(Redact(" {\"a\":1}\n", {""}), " \"[redacted]\"\n");
  EXPECT_EQ(Redact("4711", {""}), R"("[redacted]")");
}

TEST(Redact, ARepeatedOrEscapedKeyHidesNothing) {
  EXPECT_EQ(Redact(R"({"é€\n":1,"\u00e9\u20AC\u000a":2})", {"/é€\n"}),
            R"({"é€\n":"[redacted]","\u00e9\u20AC\u000a":"[redacted]"})");
}

TEST(Redact, APointersEscapesAreReadOnce) {
  EXPECT_EQ(Redact(R"({"/":1,"~1":2})", {"/~01"}),
            R"({"/":1,"~1":"[redacted]"})");
}

TEST(Redact, APointerToNothingChangesNothing) {
  const std::string text = R"({"a":[1,2],"b":"{\"c\":1}","\ud800":3})";
  EXPECT_EQ(Redact(text, {"/A", "/a/2", "/a/01", "/a/-", "/a/0/0", "/b/c",
                          "/\uFFFD", std::string(1 << 20, '/')}),
            text);
}

TEST(Redact, ReachesTheDeepestValue) {
  std::string pointer;
  for (int i = 0; i < json::kMaxDepth; ++i) pointer += "/0";
  const std::string open(json::kMaxDepth, '[');
  const std::string close(json::kMaxDepth, ']');
  EXPECT_EQ(Redact(open + "7" + close, {pointer}),
            open + R"("[redacted]")" + close);
}

TEST(Remove, TakesMembersOutWithTheirCommas) {
  const auto remove = [](const std::vector<std::string>& pointers) {
    return json::Remove(R"({"a":1, "b":[1, 2,3] ,"a":{"c":4}})", pointers);
  };
  EXPECT_EQ(remove({"/a"}), R"({ "b":[1, 2,3] })");
  EXPECT_EQ(remove({"/b/1", "/b/2", "/a/c"}), R"({"a":1, "b":[1] ,"a":{}})");
  EXPECT_EQ(remove({"/a", "/b", "/b/0"}), "{}");
  EXPECT_EQ(remove({""}), "");
}

RC_GTEST_PROP(Remove, LeavesJsonWithoutWhatRedactWouldReplace, ()) {
  const std::vector<std::string> pointers{
      "/" + kKeys[*Below(kKeys.size())].token,
      "/" + kKeys[*Below(kKeys.size())].token + "/" +
          kKeys[*Below(kKeys.size())].token};
  const Document document = AnyDocument(pointers);
  const std::string rest = json::Remove(document.text, pointers);
  RC_ASSERT(json::Check(rest).ok());
  RC_ASSERT(rest == json::Remove(document.redacted, pointers));
}

RC_GTEST_PROP(Redact, ReplacesExactlyWhatThePointersName, ()) {
  std::vector<std::string> pointers(*Below(12));
  for (std::string& pointer : pointers) {
    for (size_t tokens = 1 + *Below(3); tokens > 0; --tokens) {
      pointer += "/" + kKeys[*Below(kKeys.size())].token;
    }
  }
  const Document document = AnyDocument(pointers);
  RC_CLASSIFY(document.redacted != document.text);
  RC_ASSERT(json::Redact(document.text, pointers) == document.redacted);
  RC_ASSERT(json::Redact(document.redacted, pointers) == document.redacted);
}

}  // namespace
}  // namespace postern
