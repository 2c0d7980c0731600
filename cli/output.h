#pragma once

#include <absl/status/status.h>

#include <functional>
#include <string>
#include <vector>

#include "cli/command.h"

namespace google::protobuf {
class Message;
}

namespace postern::cli {

// Renders a response for people, with all of its text escaped.
using View = std::function<std::string(const google::protobuf::Message&)>;

// Lays out lines of escaped text in columns.
using Line = std::vector<std::string>;
std::string Align(const std::vector<Line>& lines);

// A line for each field that has a value. Nested fields have dotted names.
std::string Details(const google::protobuf::Message& message);

// For a page, whose first field holds its items: a row for each, with these of
// its fields, and how to get the next page. A column "a.b" is the field b of
// the last in the list a, unless that is zero.
View Table(std::vector<std::string> columns);

// For a response with nothing in it.
View Confirmation(std::string sentence);

// Prints a response as JSON if the arguments ask for that, else through `view`.
absl::Status Print(const Arguments& arguments,
                   const google::protobuf::Message& response, const View& view);

struct ImportCounts {
  int created = 0;
  int updated = 0;
  int unchanged = 0;
};

// Says what an import did or, with --dry-run, would do.
absl::Status PrintImport(const Arguments& arguments,
                         const ImportCounts& counts);

}  // namespace postern::cli
