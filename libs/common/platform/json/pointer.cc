#include <absl/status/status.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/platform/json/json.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::json {
namespace {

// The pointers, merged into a tree of keys and array indexes.
struct Target {
  std::vector<size_t> named_by;    // The indexes of pointers that end here.
  std::vector<size_t> entered_by;  // Those of pointers that go further.
  std::map<std::string, std::unique_ptr<Target>> children;

  void Add(std::string_view pointer, size_t index) {
    // A pointer deeper than any checked text can match nothing. It is dropped,
    // because the tree's destructor recurses.
    if (std::ranges::count(pointer, '/') > kMaxDepth) return;
    Target* target = this;
    if (!pointer.empty()) {
      for (const auto token : absl::StrSplit(ToAbsl(pointer.substr(1)), '/')) {
        target->entered_by.push_back(index);
        auto& child = target->children[absl::StrReplaceAll(
            token, {{"~1", "/"}, {"~0", "~"}})];
        if (child == nullptr) child = std::make_unique<Target>();
        target = child.get();
      }
    }
    target->named_by.push_back(index);
  }
};

// A value that a pointer names.
struct Hit {
  // Where its key begins, or the value itself if it has no key.
  size_t member = 0;
  size_t begin = 0;
  size_t end = 0;

  bool empty() const { return begin == end; }
  std::string_view In(std::string_view text) const {
    return text.substr(begin, end - begin);
  }
};

// Walks valid JSON once, entering only the containers that a pointer enters.
class Walker {
 public:
  // Is told of each value that a pointer names, once the walk has passed it. An
  // empty value withdraws the last one, since a repeated key may replace its
  // parent.
  using Visit = std::function<void(size_t pointer, Hit value)>;

  static void Walk(std::string_view text, std::span<const std::string> pointers,
                   const Visit& visit) {
    Target root;
    for (size_t i = 0; i < pointers.size(); ++i) root.Add(pointers[i], i);
    Walker(text, visit).Value(root, 0);
  }

  static absl::Status Children(std::string_view text, const auto& visit) {
    const Visit none;
    Walker walker(text, none);
    absl::Status status;
    walker.Members([&](const std::string& key, size_t /*member*/) {
      walker.Peek();
      const size_t start = walker.at_;
      walker.SkipValue();
      status = visit(key, text.substr(start, walker.at_ - start));
      return status.ok();
    });
    return status;
  }

 private:
  Walker(std::string_view text, const Visit& visit)
      : text_(text), visit_(visit) {}

  void Value(const Target& target, size_t member) {
    const char first = Peek();
    const size_t start = at_;
    for (const size_t pointer : target.entered_by) visit_(pointer, {});
    if (!target.children.empty() && (first == '{' || first == '[')) {
      Container(target);
    } else {
      SkipValue();
    }
    for (const size_t pointer : target.named_by)
      visit_(pointer, {member, start, at_});
  }

  void Container(const Target& target) {
    Members([&](const std::string& key, size_t member) {
      const auto child = target.children.find(key);
      if (child == target.children.end()) {
        SkipValue();
      } else {
        Value(*child->second, member);
      }
      return true;
    });
  }

  // Takes an object or an array. `take(key, member)` must take each value, and
  // returns whether to go on.
  void Members(const std::function<bool(const std::string&, size_t)>& take) {
    const bool object = Take() == '{';
    if (Peek() == '}' || Peek() == ']') {
      Take();
      return;
    }
    size_t index = 0;
    do {
      const size_t member = at_;
      if (!take(object ? Key() : std::to_string(index++), member)) return;
    } while (Take() == ',');
  }

  // Takes a key and its colon.
  std::string Key() {
    std::string key = Unquote(Token());
    Take();
    return key;
  }

  void SkipValue() {
    int depth = 0;
    do {
      const char first = Token().front();
      if (first == '{' || first == '[') ++depth;
      if (first == '}' || first == ']') --depth;
    } while (depth > 0);
  }

  // Takes a string, a number, a word or one mark of punctuation.
  std::string_view Token() {
    const char first = Take();
    const size_t start = at_ - 1;
    if (first == '"') {
      while (text_.at(at_) != '"') at_ += text_[at_] == '\\' ? 2 : 1;
      ++at_;
    } else if (first == '-' || absl::ascii_isalnum(first)) {
      at_ = std::min(text_.find_first_of(",]} \t\r\n", at_), text_.size());
    }
    return text_.substr(start, at_ - start);
  }

  // Moves to the next byte that is not white space.
  char Peek() {
    while (absl::ascii_isspace(text_.at(at_))) ++at_;
    return text_[at_];
  }

  char Take() {
    const char next = Peek();
    ++at_;
    return next;
  }

  const std::string_view text_;
  const Visit& visit_;
  size_t at_ = 0;
};

// The named values in order, less those that lie inside another.
std::vector<Hit> Outermost(std::string_view text,
                           std::span<const std::string> pointers) {
  std::vector<Hit> hits;
  if (pointers.empty()) return hits;
  Walker::Walk(text, pointers, [&](size_t, Hit hit) {
    if (hit.empty()) return;
    while (!hits.empty() && hits.back().begin >= hit.begin) hits.pop_back();
    hits.push_back(hit);
  });
  return hits;
}

}  // namespace

absl::Status ForEach(
    std::string_view container,
    const std::function<absl::Status(const std::string&, std::string_view)>&
        visit) {
  return Walker::Children(container, visit);
}

absl::Status CheckPointer(std::string_view pointer) {
  if (!pointer.empty() && pointer.front() != '/') {
    return Invalid("\"{}\" is not a JSON Pointer: it must begin with /",
                   Printable(pointer));
  }
  for (size_t at = 0; (at = pointer.find('~', at)) != std::string_view::npos;) {
    const std::string_view after = pointer.substr(++at, 1);
    if (after != "0" && after != "1") {
      return Invalid("\"{}\" is not a JSON Pointer: write ~ as ~0",
                     Printable(pointer));
    }
  }
  return absl::OkStatus();
}

std::string Replace(
    std::string_view text, std::span<const std::string> pointers,
    const std::function<std::string(std::string_view)>& change) {
  std::string out;
  out.reserve(text.size());
  size_t copied = 0;
  for (const Hit& hit : Outermost(text, pointers)) {
    out.append(text.substr(copied, hit.begin - copied))
        .append(change(hit.In(text)));
    copied = hit.end;
  }
  return out.append(text.substr(copied));
}

std::string Redact(std::string_view text,
                   std::span<const std::string> pointers) {
  return Replace(text, pointers,
                 [](std::string_view /*value*/) { return Quote(kRedacted); });
}

std::string Remove(std::string_view text,
                   std::span<const std::string> pointers) {
  std::string out;
  size_t copied = 0;
  for (const Hit& hit : Outermost(text, pointers)) {
    out.append(text.substr(copied, std::max(hit.member, copied) - copied));
    // A member takes the comma after it along, or else the one before it.
    copied = std::min(text.find_first_not_of(" \t\r\n", hit.end), text.size());
    if (text.substr(copied).starts_with(',')) {
      ++copied;
    } else if (out.ends_with(',')) {
      out.pop_back();
    }
  }
  return out.append(text.substr(copied));
}

std::vector<std::string_view> Find(std::string_view text,
                                   std::span<const std::string> pointers) {
  std::vector<std::string_view> values(pointers.size());
  Walker::Walk(text, pointers, [&](size_t pointer, Hit hit) {
    values[pointer] = hit.In(text);
  });
  return values;
}

}  // namespace postern::json
