#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "libs/common/platform/sandbox/frames.h"

struct JSContext;
struct JSMallocState;
struct JSRuntime;

namespace postern::sandbox {

// The CPU time that this process has used.
absl::Duration CpuTime();

// Gives all engines `limit` more of CPU time. Code that is still running then
// is interrupted, and if it cannot be, the process is ended by SIGPROF.
void AllowCpu(absl::Duration limit);

// A QuickJS runtime, which shares nothing with any other. Errors are
// INVALID_ARGUMENT, with the line if it is in the file kUsersFile.
class Engine {
 public:
  static constexpr const char* kUsersFile = "transformation";

  explicit Engine(size_t memory_limit);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  // Runs a script, and keeps its value as the global `name`, unless that is
  // null.
  absl::Status Run(const std::string& script, const char* file,
                   const char* name = nullptr);

  // Calls a global function that takes strings and returns an array of them.
  absl::StatusOr<Frames> Call(const char* function,
                              std::span<const std::string> arguments);

  // Defines the globals `marker` and `protect` that transform.js describes.
  void DefineNumberProtection();

  size_t memory() const { return memory_; }

 private:
  absl::Status TakeException();
  static void* Reallocate(JSMallocState* state, void* old, size_t size);

  const size_t memory_limit_;
  size_t memory_ = 0;
  bool out_of_memory_ = false;
  std::string marker_;
  JSRuntime* runtime_;
  JSContext* context_;
};

}  // namespace postern::sandbox
