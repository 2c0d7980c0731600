#include "services/sandbox/engine.h"

#include <absl/strings/ascii.h>
#include <malloc.h>
#include <quickjs/quickjs.h>
#include <sys/random.h>
#include <sys/time.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <optional>
#include <utility>
#include <vector>

#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "services/sandbox/numbers.h"

namespace postern::sandbox {
namespace {

// A built-in function such as indexOf cannot be interrupted, and gets this much
// longer before the process ends.
constexpr absl::Duration kOvertime = absl::Milliseconds(100);
constexpr size_t kMaxErrorBytes = 400;
constexpr size_t kMostResults = 4;

absl::Duration& CpuDeadline() {
  static absl::Duration deadline;
  return deadline;
}

// Holds a reference to a JavaScript value.
class Value {
 public:
  Value(JSContext* context, JSValue value) : context_(context), value_(value) {}
  Value(const Value&) = delete;
  Value& operator=(const Value&) = delete;
  ~Value() { JS_FreeValue(context_, value_); }

  JSValue get() const { return value_; }
  bool failed() const { return JS_IsException(value_) != 0; }

  Value Property(const char* name) const {
    return {context_, JS_GetPropertyStr(context_, value_, name)};
  }

  // Empty if making it throws.
  std::string Text() const {
    size_t size = 0;
    const char* bytes = JS_ToCStringLen(context_, &size, value_);
    if (bytes == nullptr) return "";
    std::string text(bytes, size);
    JS_FreeCString(context_, bytes);
    return text;
  }

 private:
  JSContext* const context_;
  const JSValue value_;
};

JSValue NewString(JSContext* context, std::string_view text) {
  return JS_NewStringLen(context, text.data(), text.size());
}

// "line 3: ", for the innermost call in the user's file.
std::string LineIn(std::string_view stack) {
  const std::string file = std::string(Engine::kUsersFile) + ":";
  const size_t at = stack.find(file);
  if (at == std::string_view::npos) return "";
  stack.remove_prefix(at + file.size());
  const std::string_view digits(
      stack.begin(), std::ranges::find_if_not(stack, absl::ascii_isdigit));
  return fmt::format("line {}: ", digits.substr(0, 9));
}

}  // namespace

absl::Duration CpuTime() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return absl::DurationFromTimespec(used);
}

void AllowCpu(absl::Duration limit) {
  CpuDeadline() = CpuTime() + limit;
  const itimerval timer{.it_value = absl::ToTimeval(limit + kOvertime)};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

Engine::Engine(size_t memory_limit) : memory_limit_(memory_limit) {
  static constexpr JSMallocFunctions kAllocator{
      [](JSMallocState* state, size_t size) {
        return Reallocate(state, nullptr, size);
      },
      [](JSMallocState* state, void* old) { Reallocate(state, old, 0); },
      Reallocate,
      [](const void* block) {
        return malloc_usable_size(const_cast<void*>(block));
      }};
  runtime_ = JS_NewRuntime2(&kAllocator, this);
  context_ = runtime_ == nullptr ? nullptr : JS_NewContext(runtime_);
  if (context_ == nullptr) std::abort();
  JS_SetContextOpaque(context_, this);
  JS_SetInterruptHandler(
      runtime_,
      [](JSRuntime*, void*) { return CpuTime() > CpuDeadline() ? 1 : 0; },
      nullptr);
}

Engine::~Engine() {
  JS_FreeContext(context_);
  JS_FreeRuntime(runtime_);
}

absl::Status Engine::Run(const std::string& script, const char* file,
                         const char* name) {
  JS_UpdateStackTop(runtime_);
  const Value value(context_, JS_Eval(context_, script.c_str(), script.size(),
                                      file, JS_EVAL_TYPE_GLOBAL));
  if (value.failed()) return TakeException();
  if (name == nullptr) return absl::OkStatus();
  const Value global(context_, JS_GetGlobalObject(context_));
  JS_DefinePropertyValueStr(context_, global.get(), name,
                            JS_DupValue(context_, value.get()), 0);
  return absl::OkStatus();
}

absl::StatusOr<Frames> Engine::Call(const char* function,
                                    std::span<const std::string> arguments) {
  JS_UpdateStackTop(runtime_);
  const Value global(context_, JS_GetGlobalObject(context_));
  std::vector<JSValue> values;
  for (const std::string& argument : arguments)
    values.push_back(NewString(context_, argument));
  const Value result(
      context_, JS_Call(context_, global.Property(function).get(), global.get(),
                        static_cast<int>(values.size()), values.data()));
  for (const JSValue value : values) JS_FreeValue(context_, value);
  if (result.failed()) return TakeException();

  Frames texts;
  while (texts.size() < kMostResults) {
    const Value item = result.Property(std::to_string(texts.size()).c_str());
    if (JS_IsString(item.get()) == 0) break;
    texts.push_back(item.Text());
  }
  return texts;
}

void Engine::DefineNumberProtection() {
  std::string random(12, '\0');
  if (getrandom(random.data(), random.size(), 0) < 0) std::abort();
  marker_ = ToHex(random);
  const auto protect = [](JSContext* context, JSValue /*self*/, int /*count*/,
                          JSValue* arguments) {
    const auto& engine = *static_cast<Engine*>(JS_GetContextOpaque(context));
    const std::optional<std::string> marked = ProtectNumbers(
        Value(context, JS_DupValue(context, arguments[0])).Text(),
        engine.marker_);
    return marked ? NewString(context, *marked) : JS_UNDEFINED;
  };
  const Value global(context_, JS_GetGlobalObject(context_));
  JS_SetPropertyStr(context_, global.get(), "marker",
                    NewString(context_, marker_));
  JS_SetPropertyStr(context_, global.get(), "protect",
                    JS_NewCFunction(context_, protect, "protect", 1));
}

absl::Status Engine::TakeException() {
  const Value thrown(context_, JS_GetException(context_));
  // An interruption knows only the function that it was in, and not the line.
  if (CpuTime() > CpuDeadline()) return Invalid("{}", OutOfTime());
  const std::string line = JS_IsError(context_, thrown.get()) != 0
                               ? LineIn(thrown.Property("stack").Text())
                               : "";
  if (std::exchange(out_of_memory_, false))
    return Invalid("{}out of memory; the limit is {} MiB", line,
                   memory_limit_ >> 20);
  return Invalid("{}{}", line, thrown.Text().substr(0, kMaxErrorBytes));
}

// QuickJS decides by `state` when to collect garbage.
void* Engine::Reallocate(JSMallocState* state, void* old, size_t size) {
  Engine& engine = *static_cast<Engine*>(state->opaque);
  const size_t others = engine.memory_ - malloc_usable_size(old);
  void* block = nullptr;
  if (size == 0) {
    std::free(old);
  } else {
    const size_t limit = engine.memory_limit_;
    if (size <= limit && others + size <= limit)
      block = std::realloc(old, size);
    if (block == nullptr) {
      engine.out_of_memory_ = true;
      return nullptr;
    }
  }
  state->malloc_size = engine.memory_ = others + malloc_usable_size(block);
  return block;
}

}  // namespace postern::sandbox
