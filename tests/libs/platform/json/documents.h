#pragma once

#include <rapidcheck.h>

#include <algorithm>
#include <span>
#include <string>
#include <vector>

// Random JSON for RapidCheck properties.

namespace postern {

struct Key {
  std::string spelling;  // In a document.
  std::string token;     // In a pointer.
};

// Few enough that pointers often hit and keys often repeat.
inline const std::vector<Key> kKeys = {
    {R"("a")", "a"},   {R"("\u0061")", "a"},        {R"("0")", "0"},
    {R"("1")", "1"},   {R"("~\/")", "~0~1"},        {R"("")", ""},
    {R"("😀")", "😀"}, {R"("\ud83d\ude00")", "😀"}, {R"("\"\\")", R"("\)"}};

// Any index, however small the test case is meant to be.
inline rc::Gen<size_t> Below(size_t end) {
  return rc::gen::resize(rc::kNominalSize, rc::gen::inRange<size_t>(0, end));
}

struct Document {
  std::string text;
  std::string redacted;  // `text` with the values that were named replaced.

  void Add(const std::string& both) { Add(Document{both, both}); }
  void Add(const Document& part) {
    text += part.text;
    redacted += part.redacted;
  }
  void AddSpace() {
    Add(*rc::gen::element<std::string>("", "", " ", "\r\n\t"));
  }
};

// Writes the redacted text along with the plain one, so it needs no parser.
inline Document AnyDocument(std::span<const std::string> pointers = {},
                            const std::string& path = "") {
  Document value;
  const char opener = *rc::gen::element('{', '{', '[', ' ');
  if (opener == ' ' || std::ranges::count(path, '/') == 3) {
    value.Add(*rc::gen::element<std::string>(
        "null", "true", "-0", "1.10", "1e999", R"("")", R"("],\"}\\")",
        R"("\u0000\ud800 and plain text, é")"));
  } else {
    value.Add(std::string{opener});
    value.AddSpace();
    for (size_t i = 0, count = *Below(4); i < count; ++i) {
      if (i > 0) value.Add(",");
      std::string token = std::to_string(i);
      if (opener == '{') {
        const Key& key = kKeys[*Below(kKeys.size())];
        token = key.token;
        value.AddSpace();
        value.Add(key.spelling);
        value.AddSpace();
        value.Add(":");
      }
      value.Add(AnyDocument(pointers, path + "/" + token));
    }
    value.Add(opener == '{' ? "}" : "]");
  }
  if (std::ranges::count(pointers, path) > 0)
    value.redacted = R"("[redacted]")";

  Document padded;
  padded.AddSpace();
  padded.Add(value);
  padded.AddSpace();
  return padded;
}

}  // namespace postern
