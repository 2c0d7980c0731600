#pragma once

#include <absl/status/status.h>
#include <absl/time/time.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cli/dev/child.h"
#include "cli/stop_signal.h"

namespace postern::cli {

// Keeps children running. Use it on the main thread only: they die with the
// thread that started them.
class Supervisor {
 public:
  explicit Supervisor(StopSignal& stop) : stop_(stop) {}
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;

  // Stops the children one at a time, the last started first.
  ~Supervisor();

  // Starts a program and polls `ready` until it is OK. Fails if the program
  // ends first or takes minutes, and is CANCELLED by a stop signal.
  absl::Status Start(Program program,
                     const std::function<absl::Status()>& ready);

  // Restarts each child that ends, until a stop signal.
  void Run();

 private:
  struct Child {
    Program program;
    pid_t pid = 0;  // Zero while it is not running.
    absl::Time started;

    absl::Status Start();

    // How it ended, if it has since the last call.
    std::optional<std::string> Reap();
    void Stop();
  };

  StopSignal& stop_;
  std::vector<Child> children_;
};

}  // namespace postern::cli
