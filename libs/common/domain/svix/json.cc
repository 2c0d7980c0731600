#include "libs/common/domain/svix/json.h"

#include <google/protobuf/util/time_util.h>

#include <map>

#include "libs/common/platform/json/json.h"
#include "libs/common/platform/json/message.h"
#include "postern/svix/options.pb.h"

namespace postern::svix {
namespace {

namespace pb = google::protobuf;
using Field = pb::FieldDescriptor;
using json::Reading;

Use UseOf(const Field& field) { return field.options().GetExtension(use); }

Reading JudgeAnswer(const Field* field, std::string_view value) {
  if (field == nullptr || value == "null") return Reading::kSkipped;
  return field->options().GetExtension(raw) ? Reading::kRaw : Reading::kTyped;
}

Reading JudgeRequest(const Field* field, std::string_view value) {
  if (field != nullptr && UseOf(*field) != OUTPUT && UseOf(*field) != INTERNAL)
    return JudgeAnswer(field, value);
  const bool asks_nothing =
      value == "null" || value == "false" || value == "[]";
  return asks_nothing ? Reading::kSkipped : Reading::kRefused;
}

class AnswerWriter {
 public:
  void Object(const pb::Message& message) {
    text_ += '{';
    const pb::Descriptor& type = *message.GetDescriptor();
    for (int i = 0; i < type.field_count(); ++i)
      Member(message, *type.field(i));
    Close('}');
  }

  std::string Take() { return std::move(text_); }

 private:
  void Member(const pb::Message& message, const Field& field) {
    const pb::Reflection& access = *message.GetReflection();
    const bool empty = field.is_repeated()
                           ? access.FieldSize(message, &field) == 0
                           : !access.HasField(message, &field);
    if (UseOf(field) == INPUT || UseOf(field) == INTERNAL ||
        (empty && field.has_presence()))
      return;
    Name(field.json_name());
    if (empty && field.options().GetExtension(nullable)) {
      text_ += "null";
    } else if (field.is_map()) {
      Map(message, field);
    } else if (field.is_repeated()) {
      List(message, field);
    } else {
      Value(message, field);
    }
    text_ += ',';
  }

  void Map(const pb::Message& message, const Field& field) {
    const pb::Descriptor& pair = *field.message_type();
    std::map<std::string, const pb::Message*> sorted;
    for (int i = 0; i < message.GetReflection()->FieldSize(message, &field);
         ++i) {
      const pb::Message& entry =
          message.GetReflection()->GetRepeatedMessage(message, &field, i);
      sorted[entry.GetReflection()->GetString(entry, pair.map_key())] = &entry;
    }
    text_ += '{';
    for (const auto& [name, entry] : sorted) {
      Name(name);
      Value(*entry, *pair.map_value());
      text_ += ',';
    }
    Close('}');
  }

  void List(const pb::Message& message, const Field& field) {
    const pb::Reflection& access = *message.GetReflection();
    text_ += '[';
    for (int i = 0; i < access.FieldSize(message, &field); ++i) {
      if (field.type() == Field::TYPE_MESSAGE) {
        Object(access.GetRepeatedMessage(message, &field, i));
      } else {
        json::AppendQuoted(text_, access.GetRepeatedString(message, &field, i));
      }
      text_ += ',';
    }
    Close(']');
  }

  void Value(const pb::Message& message, const Field& field) {
    const pb::Reflection& access = *message.GetReflection();
    switch (field.type()) {
      case Field::TYPE_BOOL:
        text_ += access.GetBool(message, &field) ? "true" : "false";
        return;
      case Field::TYPE_INT32:
        text_ += std::to_string(access.GetInt32(message, &field));
        return;
      case Field::TYPE_INT64:
        text_ += std::to_string(access.GetInt64(message, &field));
        return;
      case Field::TYPE_MESSAGE:
        return Nested(access.GetMessage(message, &field));
      default:
        const std::string text = access.GetString(message, &field);
        text_ += field.options().GetExtension(raw) ? text : json::Quote(text);
    }
  }

  void Nested(const pb::Message& message) {
    const auto* time = dynamic_cast<const pb::Timestamp*>(&message);
    if (time == nullptr) return Object(message);
    json::AppendQuoted(text_, pb::util::TimeUtil::ToString(*time));
  }

  void Name(std::string_view name) {
    json::AppendQuoted(text_, name);
    text_ += ':';
  }

  void Close(char bracket) {
    if (text_.ends_with(',')) text_.pop_back();
    text_ += bracket;
  }

  std::string text_;
};

}  // namespace

absl::Status ReadRequest(std::string_view text, pb::Message& message) {
  return json::ReadMessage(text, message,
                           {JudgeRequest, "Postern does not take this field"});
}

absl::Status ReadAnswer(std::string_view text, pb::Message& message) {
  return json::ReadMessage(text, message, {JudgeAnswer});
}

std::string WriteAnswer(const pb::Message& message) {
  AnswerWriter writer;
  writer.Object(message);
  return writer.Take();
}

}  // namespace postern::svix
