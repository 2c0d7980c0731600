#include "libs/common/platform/service/logging.h"

#include <google/protobuf/stubs/logging.h>
#include <grpc/support/log.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <memory>
#include <string>
#include <utility>

#include "libs/common/platform/json/json.h"
#include "libs/common/platform/text.h"

namespace postern::service {
namespace {

constexpr const char* kText = "%Y-%m-%dT%H:%M:%S.%eZ %l %n: %v";
constexpr const char* kJson =
    R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l","service":"%n","message":%q})";

// The pattern's %q: the message as a JSON string.
class QuotedMessage final : public spdlog::custom_flag_formatter {
 public:
  void format(const spdlog::details::log_msg& message, const std::tm& /*time*/,
              spdlog::memory_buf_t& out) override {
    out.append(json::Quote({message.payload.data(), message.payload.size()}));
  }

  std::unique_ptr<custom_flag_formatter> clone() const override {
    return std::make_unique<QuotedMessage>();
  }
};

// What these libraries call errors are mostly a peer's faults, such as a failed
// handshake.
void LogGrpc(gpr_log_func_args* line) {
  spdlog::warn("grpc: {}", Printable(line->message, 1000));
}

void LogProtobuf(google::protobuf::LogLevel /*level*/, const char* /*file*/,
                 int /*line*/, const std::string& message) {
  spdlog::warn("protobuf: {}", Printable(message, 1000));
}

}  // namespace

void SetUpLogging(settings::Role role, const settings::Settings& settings) {
  auto formatter = std::make_unique<spdlog::pattern_formatter>(
      spdlog::pattern_time_type::utc);
  formatter->add_flag<QuotedMessage>('q').set_pattern(
      settings.log_format == "json" ? kJson : kText);

  auto logger = std::make_shared<spdlog::logger>(
      std::string(settings::RoleName(role)),
      std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger->set_formatter(std::move(formatter));
  logger->set_level(spdlog::level::from_str(settings.log_level));
  spdlog::set_default_logger(std::move(logger));

  gpr_set_log_function(LogGrpc);
  google::protobuf::SetLogHandler(LogProtobuf);
}

}  // namespace postern::service
