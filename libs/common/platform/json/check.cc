#include <absl/status/status.h>
#include <absl/strings/ascii.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "libs/common/platform/json/json.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::json {
namespace {

// Whether a byte stands for itself inside a string.
constexpr bool IsPlain(unsigned char byte) {
  return byte >= 0x20 && byte < 0x80 && byte != '"' && byte != '\\';
}

// IsPlain for eight bytes at once. Each subtraction borrows into a byte's top
// bit only if some byte is below the amount taken.
bool AllPlain(const char* bytes) {
  constexpr uint64_t kEach = 0x0101010101010101;
  uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  const uint64_t control = word - kEach * 0x20;
  const uint64_t quote = (word ^ kEach * '"') - kEach;
  const uint64_t backslash = (word ^ kEach * '\\') - kEach;
  return ((word | control | quote | backslash) & kEach * 0x80) == 0;
}

// Each step moves past one piece of grammar, or stops at the fault, notes its
// cause and returns false.
class Checker {
 public:
  Checker(std::string_view text, int max_depth)
      : text_(text), max_depth_(max_depth) {}

  absl::Status Check() {
    if (Document()) return absl::OkStatus();
    if (depth_ > max_depth_) {
      return Invalid("is nested deeper than {} levels at offset {}", max_depth_,
                     at_);
    }
    return Invalid("is not valid JSON: {} at offset {}",
                   at_ == text_.size() ? "unexpected end" : cause_, at_);
  }

 private:
  bool Document() {
    if (text_.starts_with("\xEF\xBB\xBF")) return Fail("a byte-order mark");
    do {
      if (!Descend() || !Ascend()) return false;
    } while (depth_ > 0);
    return at_ == text_.size() || Fail("text after the value");
  }

  // Enters containers until it has passed a scalar or is at the end of an empty
  // container.
  bool Descend() {
    while (true) {
      SkipSpace();
      const char opener = static_cast<char>(Peek());
      if (opener != '[' && opener != '{') return Scalar();
      if (++depth_ > max_depth_) return false;
      ++at_;
      closers_[depth_] = opener == '[' ? ']' : '}';
      SkipSpace();
      if (Peek() == closers_[depth_]) return true;
      if (opener == '{' && !Key()) return false;
    }
  }

  // Leaves containers until another value is due or none is open.
  bool Ascend() {
    for (SkipSpace(); depth_ > 0; SkipSpace()) {
      const bool in_array = closers_[depth_] == ']';
      if (Skip(',')) return in_array || Key();
      if (!Skip(closers_[depth_])) {
        return Fail(in_array ? "expected , or ]" : "expected , or }");
      }
      --depth_;
    }
    return true;
  }

  bool Key() {
    SkipSpace();
    if (!Skip('"')) return Fail("expected a key in double quotes");
    if (!RestOfString()) return false;
    SkipSpace();
    return Skip(':') || Fail("expected :");
  }

  bool Scalar() {
    if (Skip('"')) return RestOfString();
    if (Skip('-') || absl::ascii_isdigit(Peek())) return UnsignedNumber();
    return Skip("true") || Skip("false") || Skip("null") ||
           Fail("expected a value");
  }

  bool UnsignedNumber() {
    if (!Skip('0') && !Digits()) return false;
    if (absl::ascii_isdigit(Peek())) return Fail("a digit after a leading 0");
    if (Skip('.') && !Digits()) return false;
    if (!Skip('e') && !Skip('E')) return true;
    if (!Skip('+')) Skip('-');
    return Digits();
  }

  bool Digits() {
    if (!absl::ascii_isdigit(Peek())) return Fail("expected a digit");
    while (absl::ascii_isdigit(Peek())) ++at_;
    return true;
  }

  bool RestOfString() {
    while (true) {
      while (text_.size() - at_ >= 8 && AllPlain(&text_[at_])) at_ += 8;
      while (IsPlain(Peek())) ++at_;
      if (Skip('"')) return true;
      if (Peek() < 0x20) return Fail("an unescaped control character");
      if (Skip('\\') && !RestOfEscape()) return false;
      while (Peek() >= 0x80) {
        if (!MultibyteCharacter()) return Fail("invalid UTF-8");
      }
    }
  }

  bool RestOfEscape() {
    if (Skip('u')) {
      for (int digit = 0; digit < 4; ++digit, ++at_) {
        if (!absl::ascii_isxdigit(Peek())) return Fail("expected a hex digit");
      }
      return true;
    }
    for (const char letter : std::string_view(R"("\/bfnrt)")) {
      if (Skip(letter)) return true;
    }
    return Fail("an unknown escape");
  }

  // The second byte's range rules out overlong forms, surrogates and code
  // points past U+10FFFF (RFC 3629, section 4).
  bool MultibyteCharacter() {
    const unsigned char lead = Peek();
    if (lead < 0xC2 || lead > 0xF4) return false;
    const int low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    const int high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    if (Peek(1) < low || Peek(1) > high) return false;
    const size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    for (size_t i = 2; i < length; ++i) {
      if ((Peek(i) & 0xC0) != 0x80) return false;
    }
    at_ += length;
    return true;
  }

  // NUL past the end. The grammar allows NUL nowhere, so every loop stops.
  unsigned char Peek(size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }

  bool Skip(unsigned char wanted) {
    if (Peek() != wanted) return false;
    ++at_;
    return true;
  }

  bool Skip(std::string_view word) {
    if (!text_.substr(at_).starts_with(word)) return false;
    at_ += word.size();
    return true;
  }

  void SkipSpace() {
    while (Peek() == ' ' || Peek() == '\n' || Peek() == '\t' || Peek() == '\r')
      ++at_;
  }

  bool Fail(std::string_view cause) {
    cause_ = cause;
    return false;
  }

  const std::string_view text_;
  const int max_depth_;
  size_t at_ = 0;
  int depth_ = 0;
  std::array<unsigned char, kMaxWrappedDepth + 1> closers_{};  // By depth.
  std::string_view cause_;
};

}  // namespace

absl::Status Check(std::string_view text, int depth) {
  return Checker(text, depth).Check();
}

absl::Status CheckObject(std::string_view text) {
  RETURN_IF_ERROR(Check(text));
  return Trim(text).starts_with('{') ? absl::OkStatus()
                                     : Invalid("must be an object");
}

}  // namespace postern::json
