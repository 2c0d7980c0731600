#include "services/sandbox/evaluator.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "libs/common/platform/status.h"
#include "services/sandbox/scripts.h"

namespace postern::sandbox {
namespace {

// A new engine costs several times what a run does. One takes 200 KiB or so.
constexpr size_t kLargestKept = 1 << 20;
constexpr size_t kMostKeptBytes = 48 << 20;
constexpr size_t kLargestResult = 2 << 20;

// A schema is an operator's, and is compiled once.
constexpr absl::Duration kCompileLimit = absl::Seconds(5);
constexpr size_t kValidatorMemory = 192 << 20;

absl::StatusOr<std::unique_ptr<Engine>> Load(const std::string& code) {
  auto engine = std::make_unique<Engine>(kMemoryLimit);
  engine->DefineNumberProtection();
  RETURN_IF_ERROR(engine->Run(kTransformScript, "postern", "$transform"));
  RETURN_IF_ERROR(engine->Run(code, Engine::kUsersFile));
  RETURN_IF_ERROR(engine->Run(
      "if (typeof handler !== 'function') throw 'it defines no function "
      "handler(webhook)'",
      "postern"));
  return engine;
}

}  // namespace

Frames Evaluator::Answer(const Frames& request) {
  Begin(kCpuLimit);
  absl::StatusOr<Frames> result = Evaluate(request);
  Frames reply{std::string(result.ok() ? kOk : kError),
               std::to_string(absl::ToInt64Microseconds(CpuTime() - began_))};
  if (!result.ok()) result = Frames{std::string(Message(result.status()))};
  std::ranges::move(*result, std::back_inserter(reply));
  return reply;
}

absl::StatusOr<Frames> Evaluator::Evaluate(const Frames& request) {
  const auto is = [&](std::string_view operation, size_t arguments) {
    return request.size() == arguments + 1 && request[0] == operation;
  };
  if (is("transform", 5)) return Transform(Arguments(request).subspan(1));
  if (is("compile", 1)) {
    RETURN_IF_ERROR(Load(request[1]).status());
    return Frames();
  }
  if (!is("check_schema", 1) && !is("validate", 2))
    return Invalid("the sandbox is from another release");

  const Arguments arguments = Arguments(request).subspan(1);
  const bool checks = arguments.size() == 1;
  Begin(kCompileLimit);
  absl::StatusOr<Frames> compiled =
      CallValidator(checks ? "check" : "compile", arguments.first(1));
  Begin(kCpuLimit);
  return checks || !compiled.ok() ? compiled
                                  : CallValidator("validate", arguments);
}

absl::StatusOr<Frames> Evaluator::Transform(Arguments arguments) {
  const std::string& key = arguments[0];
  const std::string& code = arguments[1];
  std::string name = fmt::format("{} {}{}", key.size(), key, code);
  std::unique_ptr<Engine> engine;
  if (auto node = kept_.extract(name)) {
    engine = std::move(node.mapped());
    kept_bytes_ -= engine->memory() + name.size();
  } else {
    ASSIGN_OR_RETURN(engine, Load(code));
  }
  ASSIGN_OR_RETURN(Frames made,
                   engine->Call("$transform", arguments.subspan(2)));
  for (const std::string& frame : made) {
    if (frame.size() > kLargestResult)
      return Invalid("its result is {} bytes, which is too large",
                     frame.size());
  }
  if (key.empty() || engine->memory() > kLargestKept) return made;

  // Engines of code that has been replaced are among these.
  if (kept_bytes_ > kMostKeptBytes) {
    Begin(kCompileLimit);
    kept_.clear();
    kept_bytes_ = 0;
    Begin(kCpuLimit);
  }
  kept_bytes_ += engine->memory() + name.size();
  kept_.emplace(std::move(name), std::move(engine));
  return made;
}

absl::StatusOr<Frames> Evaluator::CallValidator(const char* function,
                                                Arguments arguments) {
  if (validator_ == nullptr) {
    auto engine = std::make_unique<Engine>(kValidatorMemory);
    RETURN_IF_ERROR(engine->Run(kValidateScript, "postern"));
    RETURN_IF_ERROR(
        engine->Run("Object.assign(globalThis, schemas)", "postern"));
    validator_ = std::move(engine);
  }
  absl::StatusOr<Frames> result = validator_->Call(function, arguments);
  if (!result.ok() && validator_->memory() > kValidatorMemory / 2)
    validator_.reset();
  return result;
}

void Evaluator::Begin(absl::Duration limit) {
  began_ = CpuTime();
  AllowCpu(limit);
}

}  // namespace postern::sandbox
