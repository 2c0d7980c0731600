#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <utility>

#include "cli/client.h"
#include "cli/descriptor.h"
#include "libs/common/domain/audit/format.h"

namespace postern::cli {

// The directory of an export, which no other command may write meanwhile.
class ExportDirectory {
 public:
  // A live chain, up to a sequence.
  struct Part {
    audit::ChainId chain;
    int64_t last = std::numeric_limits<int64_t>::max();
  };

  struct Counts {
    int64_t entries = 0;
    int64_t checkpoints = 0;
  };

  // Makes the directory if there is none.
  static absl::StatusOr<ExportDirectory> Open(const std::string& path);

  // Whether it holds an export. One that was interrupted does not count.
  bool complete() const;

  absl::StatusOr<Counts> Write(const Client& client,
                               std::span<const Part> parts) const;

  // Makes the files and their names survive a loss of power.
  absl::Status Sync() const;

 private:
  ExportDirectory(std::string path, Descriptor lock)
      : path_(std::move(path)), lock_(std::move(lock)) {}

  std::string path_;
  Descriptor lock_;
};

}  // namespace postern::cli
