#include "cli/output.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <fmt/core.h>
#include <fmt/format.h>
#include <google/protobuf/message.h>
#include <google/protobuf/text_format.h>
#include <google/protobuf/util/time_util.h>

#include <algorithm>
#include <utility>

#include "cli/terminal.h"
#include "libs/common/platform/duration.h"
#include "libs/common/platform/proto_json.h"

namespace postern::cli {
namespace {

namespace pb = google::protobuf;
using Field = pb::FieldDescriptor;
using pb::util::TimeUtil;

// Whether a field reads better as lines of its own than as one value.
bool IsNested(const Field& field) {
  return field.message_type() != nullptr &&
         field.message_type() != pb::Duration::descriptor() &&
         field.message_type() != pb::Timestamp::descriptor();
}

std::string FormatTime(const pb::Message& message) {
  if (const auto* duration = dynamic_cast<const pb::Duration*>(&message)) {
    return DurationText(
        absl::Milliseconds(TimeUtil::DurationToMilliseconds(*duration)));
  }
  const auto& time = dynamic_cast<const pb::Timestamp&>(message);
  return TimeUtil::ToString(TimeUtil::SecondsToTimestamp(time.seconds()));
}

// `index` is -1 unless the field is repeated.
std::string Format(const pb::Message& message, const Field& field, int index) {
  const pb::Reflection& access = *message.GetReflection();
  switch (field.cpp_type()) {
    case Field::CPPTYPE_STRING:
      return Escape(field.is_repeated()
                        ? access.GetRepeatedString(message, &field, index)
                        : access.GetString(message, &field));
    case Field::CPPTYPE_MESSAGE:
      return FormatTime(field.is_repeated()
                            ? access.GetRepeatedMessage(message, &field, index)
                            : access.GetMessage(message, &field));
    default:
      std::string text;
      pb::TextFormat::PrintFieldValueToString(message, &field, index, &text);
      return absl::AsciiStrToLower(text);
  }
}

// Empty if the field has no value. Zero counts as a value, unless the field can
// be unset.
std::string Cell(const pb::Message& message, const Field& field) {
  const pb::Reflection& access = *message.GetReflection();
  if (field.is_repeated()) {
    std::vector<std::string> values(access.FieldSize(message, &field));
    for (int i = 0; std::string& value : values) {
      value = Format(message, field, i++);
    }
    return absl::StrJoin(values, ",");
  }
  const bool shown =
      access.HasField(message, &field) ||
      (!field.has_presence() && (field.cpp_type() == Field::CPPTYPE_INT32 ||
                                 field.cpp_type() == Field::CPPTYPE_INT64));
  return shown ? Format(message, field, -1) : "";
}

void Flatten(const pb::Message& message, const std::string& prefix,
             std::vector<Line>& lines) {
  const pb::Reflection& access = *message.GetReflection();
  for (int f = 0; f < message.GetDescriptor()->field_count(); ++f) {
    const Field& field = *message.GetDescriptor()->field(f);
    const std::string name = prefix + field.name();
    if (!IsNested(field)) {
      std::string value = Cell(message, field);
      if (!value.empty()) lines.push_back({name, std::move(value)});
    } else if (field.is_repeated()) {
      for (int i = 0; i < access.FieldSize(message, &field); ++i) {
        Flatten(access.GetRepeatedMessage(message, &field, i),
                fmt::format("{}[{}].", name, i), lines);
      }
    } else if (access.HasField(message, &field)) {
      Flatten(access.GetMessage(message, &field), name + ".", lines);
    }
  }
}

std::string CellAt(const pb::Message& item, const std::string& column) {
  const size_t dot = column.find('.');
  const Field& field =
      *item.GetDescriptor()->FindFieldByName(column.substr(0, dot));
  if (dot == std::string::npos) return Cell(item, field);
  const pb::Reflection& access = *item.GetReflection();
  const int size = access.FieldSize(item, &field);
  if (size == 0) return "";
  const std::string cell =
      CellAt(access.GetRepeatedMessage(item, &field, size - 1),
             column.substr(dot + 1));
  return cell == "0" ? "" : cell;
}

std::string Tabulate(const pb::Message& page,
                     const std::vector<std::string>& columns) {
  const pb::Reflection& access = *page.GetReflection();
  const Field& items = *page.GetDescriptor()->field(0);
  std::vector<Line> lines(1);
  for (const std::string& column : columns) {
    lines.front().push_back(
        absl::AsciiStrToUpper(column.substr(column.find('.') + 1)));
  }
  for (int i = 0; i < access.FieldSize(page, &items); ++i) {
    Line& line = lines.emplace_back();
    for (const std::string& column : columns) {
      const std::string cell =
          CellAt(access.GetRepeatedMessage(page, &items, i), column);
      line.push_back(cell.empty() ? "-" : cell);
    }
  }
  const Field* next = page.GetDescriptor()->FindFieldByName("next_page_token");
  const std::string token = next == nullptr ? "" : Cell(page, *next);
  if (token.empty()) return Align(lines);
  return fmt::format("{}\nFor more, add --page-token {}\n", Align(lines),
                     token);
}

}  // namespace

std::string Align(const std::vector<Line>& lines) {
  std::vector<size_t> widths;
  for (const Line& line : lines) {
    widths.resize(line.size());
    for (size_t i = 0; i < line.size(); ++i) {
      widths[i] = std::max(widths[i], Width(line[i]));
    }
  }
  std::string text;
  for (const Line& line : lines) {
    for (size_t i = 0; i + 1 < line.size(); ++i) {
      text += line[i] + std::string(widths[i] - Width(line[i]) + 2, ' ');
    }
    text += line.back() + "\n";
  }
  return text;
}

std::string Details(const pb::Message& message) {
  std::vector<Line> lines;
  Flatten(message, "", lines);
  return Align(lines);
}

View Table(std::vector<std::string> columns) {
  return [columns = std::move(columns)](const pb::Message& page) {
    return Tabulate(page, columns);
  };
}

View Confirmation(std::string sentence) {
  return [sentence = std::move(sentence)](const pb::Message&) {
    return sentence + "\n";
  };
}

absl::Status Print(const Arguments& arguments, const pb::Message& response,
                   const View& view) {
  return Write(arguments.json ? ToJson(response, Defaults::kShow) + "\n"
                              : view(response));
}

absl::Status PrintImport(const Arguments& arguments,
                         const ImportCounts& counts) {
  if (arguments.IsOn("--dry-run"))
    Say("This was a dry run: nothing was changed.");
  const auto [created, updated, unchanged] = counts;
  return Write(
      arguments.json
          ? fmt::format("{{\"created\":{},\"updated\":{},\"unchanged\":{}}}\n",
                        created, updated, unchanged)
          : fmt::format("{} created, {} updated, {} unchanged\n", created,
                        updated, unchanged));
}

}  // namespace postern::cli
