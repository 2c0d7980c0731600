#include "cli/commands/specs/references.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "libs/common/platform/http/message.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::cli {
namespace {

constexpr auto kLeftBehind = std::to_array<std::string_view>(
    {"$id", "$anchor", "$dynamicAnchor", "$dynamicRef", "$schema", "$defs",
     "definitions", "discriminator"});

// In draft 7, an `$id` that begins with # is an anchor.
TreePlace Enter(const JsonTree& value, const JsonTree* resource) {
  const std::string id = value.StringAt("$id");
  return {&value, id.empty() || id.starts_with('#') ? resource : &value};
}

// The first wanted place at or under `from`.
TreePlace Search(TreePlace from,
                 const std::function<bool(const TreePlace&)>& wanted) {
  if (wanted(from)) return from;
  for (const JsonTree& child : from.value->children) {
    const TreePlace found = Search(Enter(child, from.resource), wanted);
    if (found.value != nullptr) return found;
  }
  return {};
}

// Either may be relative, so it is enough that one ends with the other's path.
bool SameAddress(std::string_view id, std::string_view address) {
  if (id.ends_with('#')) id.remove_suffix(1);
  const auto ends = [](std::string_view whole, std::string_view part) {
    const size_t start = part.find_first_not_of("./");
    return start != std::string_view::npos &&
           ("/" + std::string(whole))
               .ends_with("/" + std::string(part.substr(start)));
  };
  return ends(id, address) || ends(address, id);
}

TreePlace Descend(TreePlace place, std::string_view pointer) {
  for (const auto token : absl::StrSplit(ToAbsl(pointer.substr(1)), '/')) {
    const JsonTree& parent = *place.value;
    const JsonTree* child =
        parent.Find(absl::StrReplaceAll(token, {{"~1", "/"}, {"~0", "~"}}));
    if (size_t index = 0; parent.IsArray() && absl::SimpleAtoi(token, &index) &&
                          index < parent.children.size())
      child = &parent.children[index];
    if (child == nullptr) return {};
    place = Enter(*child, place.resource);
  }
  return place;
}

TreePlace AtFragment(TreePlace base, const std::string& fragment) {
  if (fragment.empty()) return base;
  if (fragment.starts_with('/')) return Descend(base, fragment);
  return Search(base, [&](const TreePlace& place) {
    return place.resource == base.resource &&
           (place.value->StringAt("$anchor") == fragment ||
            place.value->StringAt("$dynamicAnchor") == fragment ||
            place.value->StringAt("$id") == "#" + fragment);
  });
}

class Lifter {
 public:
  Lifter(const JsonTree& document, const Bundle::Layout& layout)
      : document_(document), layout_(layout) {}

  Bundle Lift(const JsonTree& schema) {
    TreePlace root = Enter(schema, nullptr);
    // A schema that is only a reference reads better as what it refers to.
    if (schema.children.size() == 1 && !schema.StringAt("$ref").empty())
      root = ResolveRef(document_, nullptr, schema.StringAt("$ref"))
                 .value_or(root);
    references_[root.value] = layout_.root;
    bundle_.schema = Copy(root);
    // Each copy can add to the list.
    for (size_t done = 0; done < targets_.size(); ++done) {
      JsonTree copy = Copy(targets_[done]);
      const std::string key = bundle_.definitions.children[done].key;
      bundle_.definitions.Set(key, std::move(copy));
    }
    return std::move(bundle_);
  }

 private:
  JsonTree Copy(TreePlace place) {
    if (!place.value->IsObject()) return *place.value;
    JsonTree copy{.key = place.value->key};
    for (const JsonTree& keyword : place.value->children) {
      if (std::ranges::count(kLeftBehind, keyword.key) == 0)
        copy.children.push_back(CopyKeyword(keyword, place.resource));
    }
    if (const std::string reference = copy.StringAt("$ref"); !reference.empty())
      Redirect(copy, ResolveRef(document_, place.resource, reference));
    if (place.value->Find("$dynamicRef") != nullptr)
      bundle_.fault.Update(Invalid("$dynamicRef cannot be imported; use $ref"));
    return copy;
  }

  JsonTree CopyKeyword(const JsonTree& keyword, const JsonTree* resource) {
    const Holds holds = SchemasIn(keyword);
    if (holds == Holds::kNone) return keyword;
    if (holds == Holds::kOne) return Copy(Enter(keyword, resource));
    JsonTree copy{.key = keyword.key, .text = keyword.text};
    for (const JsonTree& each : keyword.children)
      copy.children.push_back(Copy(Enter(each, resource)));
    return copy;
  }

  void Redirect(JsonTree& schema, const absl::StatusOr<TreePlace>& target) {
    if (!target.ok()) {
      bundle_.fault.Update(target.status());
      schema.Erase("$ref");
      return;
    }
    const auto [entry, added] = references_.try_emplace(target->value);
    if (added) {
      const std::string key =
          UnusedKey(bundle_.definitions, target->value->key);
      bundle_.definitions.Set(key, JsonTree());
      targets_.push_back(*target);
      entry->second = layout_.definitions + key;
    }
    schema.Set("$ref", entry->second);
  }

  const JsonTree& document_;
  const Bundle::Layout& layout_;
  Bundle bundle_;
  // In the order of the bundle's definitions.
  std::vector<TreePlace> targets_;
  std::map<const JsonTree*, std::string> references_;
};

}  // namespace

absl::StatusOr<TreePlace> ResolveRef(const JsonTree& document,
                                     const JsonTree* resource,
                                     std::string_view reference) {
  const std::string_view address = reference.substr(0, reference.find('#'));
  const std::string fragment = http::Unescape(
      reference.substr(std::min(address.size() + 1, reference.size())));
  const TreePlace top = Enter(document, nullptr);
  if (!address.empty()) {
    resource = Search(top, [&](const TreePlace& place) {
                 return place.value == place.resource &&
                        SameAddress(place.value->StringAt("$id"), address);
               }).value;
    if (resource == nullptr)
      return Invalid(
          "$ref {} is outside the document; bundle it into one file first",
          Printable(reference));
  }
  TreePlace found;
  if (resource != nullptr) found = AtFragment({resource, resource}, fragment);
  // People point at components from a schema that has an `$id`, too.
  if (found.value == nullptr && address.empty())
    found = AtFragment(top, fragment);
  if (found.value != nullptr) return found;
  return Invalid("$ref {} names nothing in the document", Printable(reference));
}

Holds SchemasIn(const JsonTree& keyword) {
  constexpr auto kByName = std::to_array<std::string_view>(
      {"properties", "patternProperties", "dependentSchemas", "dependencies"});
  constexpr auto kApplied = std::to_array<std::string_view>(
      {"allOf", "anyOf", "oneOf", "not", "if", "then", "else", "items",
       "prefixItems", "additionalItems", "unevaluatedItems", "contains",
       "additionalProperties", "unevaluatedProperties", "propertyNames",
       "contentSchema"});
  if (std::ranges::count(kByName, keyword.key) > 0) return Holds::kMany;
  if (std::ranges::count(kApplied, keyword.key) == 0) return Holds::kNone;
  return keyword.IsArray() ? Holds::kMany : Holds::kOne;
}

std::string UnusedKey(const JsonTree& object, std::string_view wanted) {
  std::string stem(wanted.empty() ? "schema" : wanted);
  for (char& c : stem) {
    if (!absl::ascii_isalnum(c) && c != '.' && c != '-') c = '_';
  }
  std::string key = stem;
  for (int n = 2; object.Find(key) != nullptr; ++n)
    key = fmt::format("{}_{}", stem, n);
  return key;
}

Bundle Lift(const JsonTree& document, const JsonTree& schema,
            const Bundle::Layout& layout) {
  return Lifter(document, layout).Lift(schema);
}

}  // namespace postern::cli
