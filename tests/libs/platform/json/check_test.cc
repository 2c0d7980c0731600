#include <absl/strings/str_join.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "libs/common/platform/json/json.h"
#include "libs/common/platform/text.h"
#include "tests/libs/platform/json/documents.h"
#include "tests/support/status.h"

namespace postern {
namespace {

using namespace std::string_literals;

std::string Nested(int depth, std::string_view opener, char closer) {
  std::string text;
  for (int i = 0; i < depth; ++i) text += opener;
  return text + "0" + std::string(depth, closer);
}

TEST(Check, AcceptsWhateverTheGrammarAllows) {
  for (const char* text : {"null",
                           "true",
                           "false",
                           "0",
                           "-0",
                           "-0.0e-0",
                           "1E+2",
                           "1e999",
                           "1.10",
                           "9007199254740993",
                           "[]",
                           "{}",
                           "[ ]",
                           "{ }",
                           " \t\r\n[1 , 2]\r\n",
                           R"({"":{"a":[[],{}]},"":2})",
                           R"("\"\\\/\b\f\n\r\t")",
                           R"("\u0000")",
                           R"("\uD83D\ude00")",
                           R"("\ud800")",
                           R"("\udc00\ud800x")",
                           "\"\x7F\"",
                           "\"é€😀\"",
                           "\"\xEF\xBF\xBF\xF4\x8F\xBF\xBF\xED\x9F\xBF\""}) {
    EXPECT_EQ(json::Check(text), absl::OkStatus()) << text;
  }
}

TEST(Check, ARefusalGivesTheCauseAndItsOffset) {
  const std::pair<std::string, const char*> cases[] = {
      {"", "unexpected end at offset 0"},
      {" \n", "unexpected end at offset 2"},
      {"[1", "unexpected end at offset 2"},
      {R"("a\)", "unexpected end at offset 3"},
      {"-", "unexpected end at offset 1"},
      {"\xEF\xBB\xBF{}", "a byte-order mark at offset 0"},
      {"{} {}", "text after the value at offset 3"},
      {"1\0"s, "text after the value at offset 1"},
      {"truer", "text after the value at offset 4"},
      {"0x1", "text after the value at offset 1"},
      {"[1,]", "expected a value at offset 3"},
      {"[}", "expected a value at offset 1"},
      {R"({"a":})", "expected a value at offset 5"},
      {"NaN", "expected a value at offset 0"},
      {"True", "expected a value at offset 0"},
      {"+1", "expected a value at offset 0"},
      {".5", "expected a value at offset 0"},
      {"\f1", "expected a value at offset 0"},
      {"[1 2]", "expected , or ] at offset 3"},
      {R"({"a":1])", "expected , or } at offset 6"},
      {R"({"a":1,})", "expected a key in double quotes at offset 7"},
      {"{'a':1}", "expected a key in double quotes at offset 1"},
      {R"({"a" 1})", "expected : at offset 5"},
      {"-01", "a digit after a leading 0 at offset 2"},
      {"1.e3", "expected a digit at offset 2"},
      {"1e+-3", "expected a digit at offset 3"},
      {"\"a\nb\"", "an unescaped control character at offset 2"},
      {R"("\x41")", "an unknown escape at offset 2"},
      {R"("\u12g4")", "expected a hex digit at offset 5"},
  };
  for (const auto& [text, cause] : cases) {
    EXPECT_THAT(json::Check(text), IsRefused(cause)) << Printable(text);
  }
}

TEST(Check, RefusesEveryKindOfBadUtf8) {
  for (const std::string bytes :
       {"\x80", "\xC0\xAF", "\xC1\xBF", "\xC3", "\xE0\x9F\xBF", "\xE2\x82",
        "\xED\xA0\x80", "\xF0\x8F\xBF\xBF", "\xF0\x9F\x98", "\xF4\x90\x80\x80",
        "\xF5\x80\x80\x80", "\xFF"}) {
    EXPECT_THAT(json::Check('"' + bytes + '"'),
                IsRefused("invalid UTF-8 at offset 1"))
        << Printable(bytes);
  }
}

TEST(Check, JudgesAByteAlikeAnywhereInALongString) {
  for (int byte = 0; byte < 256; ++byte) {
    const bool plain =
        byte >= ' ' && byte < 0x80 && byte != '"' && byte != '\\';
    for (size_t place = 1; place <= 20; ++place) {
      std::string text = '"' + std::string(21, 'x') + '"';
      text[place] = static_cast<char>(byte);
      ASSERT_EQ(json::Check(text).ok(), plain) << Printable(text);
    }
  }
}

TEST(Check, AllowsExactly128Levels) {
  EXPECT_TRUE(json::Check(Nested(128, "[", ']')).ok());
  EXPECT_TRUE(json::Check(Nested(128, R"({"a":)", '}')).ok());
  for (const std::string& text :
       {Nested(129, "[", ']'), Nested(129, R"({"a":)", '}'),
        std::string(129, '[') + std::string(129, ']'),
        std::string(1 << 20, '[')}) {
    EXPECT_THAT(json::Check(text), IsRefused("deeper than 128 levels"));
  }
}

TEST(Check, SiblingsAndQuotedBracketsAreNotDepth) {
  const std::vector<std::string> siblings(500, R"(["[[[{{{"])");
  EXPECT_TRUE(json::Check("[" + absl::StrJoin(siblings, ",") + "]").ok());
}

RC_GTEST_PROP(Check, AcceptsAnyDocument, ()) {
  RC_ASSERT(json::Check(AnyDocument().text).ok());
}

RC_GTEST_PROP(Check, RefusesADocumentCutShortAnywhere, ()) {
  const std::string text = "[" + AnyDocument().text + "]";
  const size_t kept = *Below(text.size());
  RC_ASSERT(!json::Check(std::string_view(text).substr(0, kept)).ok());
}

TEST(Quote, EscapesOnlyWhatItMust) {
  EXPECT_EQ(json::Quote(""), R"("")");
  EXPECT_EQ(json::Quote("a\"b\\c/é\n\0"s), R"("a\"b\\c/é\u000a\u0000")");
}

RC_GTEST_PROP(Quote, AnyTextStaysOneString, (std::string text)) {
  for (char& byte : text) byte &= 0x7F;
  RC_ASSERT(json::Check("{" + json::Quote(text) + ":0}").ok());
}

}  // namespace
}  // namespace postern
