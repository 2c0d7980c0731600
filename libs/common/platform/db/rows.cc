#include "libs/common/platform/db/rows.h"

#include <charconv>

#include "libs/common/platform/text.h"

namespace postern::db {
namespace {

template <typename Integer = int>
Integer Number(std::string_view text) {
  Integer value = 0;
  std::from_chars(text.begin(), text.end(), value);
  return value;
}

int HexDigit(char digit) {
  return digit <= '9' ? digit - '0' : digit - 'a' + 10;
}

}  // namespace

void ParseCell(std::string_view cell, int& target) { target = Number(cell); }

void ParseCell(std::string_view cell, int64_t& target) {
  target = Number<int64_t>(cell);
}

void ParseCell(std::string_view cell, Blob& target) {
  target.assign(FromHex(cell.substr(2)));  // It begins with \x.
}

void ParseCell(std::string_view cell, Uuid& target) {
  size_t at = 0;
  for (char& byte : target.bytes) {
    if (cell[at] == '-') ++at;
    byte = static_cast<char>(HexDigit(cell[at]) << 4 | HexDigit(cell[at + 1]));
    at += 2;
  }
}

void ParseCell(std::string_view cell, absl::Time& target) {
  if (cell.ends_with("infinity")) {
    target =
        cell.starts_with('-') ? absl::InfinitePast() : absl::InfiniteFuture();
    return;
  }
  // Postern never writes a time before year 1, so such a time must not be read
  // as the same year AD.
  if (cell.ends_with("BC")) {
    target = absl::InfinitePast();
    return;
  }
  // It reads 2024-01-31 23:59:59.123456+00, less the fraction's trailing zeros.
  const auto at = [&](size_t offset) { return Number(cell.substr(offset)); };
  const absl::CivilSecond civil(at(0), at(5), at(8), at(11), at(14), at(17));
  int micros = 0;
  for (size_t i = 20; i < 26; ++i)
    micros = micros * 10 + (i + 3 < cell.size() ? cell[i] - '0' : 0);
  target = absl::FromUnixSeconds(civil - absl::CivilSecond(1970)) +
           absl::Microseconds(micros);
}

// It reads {a,"b c","\"d\""}. A host can give emit() an array that has bounds
// before it or more than one dimension, and that reads as flat.
void ParseCell(std::string_view cell, std::vector<std::string>& target) {
  for (size_t at = cell.find('{');
       (at = cell.find_first_not_of("{},", at)) != std::string_view::npos;) {
    std::string& element = target.emplace_back();
    if (cell[at] != '"') {
      element = cell.substr(at, cell.find_first_of(",}", at) - at);
      at += element.size();
      continue;
    }
    for (++at; cell[at] != '"'; ++at)
      element += cell[cell[at] == '\\' ? ++at : at];
    ++at;
  }
}

}  // namespace postern::db
