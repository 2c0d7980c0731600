#include "libs/common/platform/settings/command_line.h"

#include <algorithm>
#include <span>
#include <string>
#include <vector>

namespace postern::settings {
namespace {

bool TakesValue(const CLI::App& app, const std::string& name) {
  const CLI::Option* option = app.get_option_no_throw(name);
  if (option != nullptr) return option->get_items_expected_min() > 0;
  return std::ranges::any_of(app.get_subcommands(nullptr),
                             [&](const CLI::App* subcommand) {
                               return TakesValue(*subcommand, name);
                             });
}

}  // namespace

void ParseCommandLine(CLI::App& app, int argc, const char* const* argv) {
  std::vector<std::string> words;
  for (const std::string word : std::span(argv + 1, argv + argc)) {
    const std::string name = word.substr(0, word.find('='));
    if (word.starts_with("--") && word == name + "=" && TakesValue(app, name)) {
      words.insert(words.end(), {name, ""});
    } else {
      words.push_back(word);
    }
  }
  // CLI11 takes the words from the back.
  std::ranges::reverse(words);
  app.parse(words);
}

}  // namespace postern::settings
