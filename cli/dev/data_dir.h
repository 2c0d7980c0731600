#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <memory>
#include <string>

#include "cli/descriptor.h"
#include "cli/env_file.h"

namespace postern::cli {

// The directory of one `postern dev`, locked for as long as this lives. Its
// `env` file exists only while everything is running.
class DataDir {
 public:
  // Makes it, with new secrets, if need be.
  static absl::StatusOr<std::unique_ptr<DataDir>> Open(
      const std::filesystem::path& path);
  ~DataDir();

  const std::filesystem::path& path() const { return path_; }

  // POSTERN_MASTER_KEY, POSTERN_RELAY_TOKEN, POSTERN_SENDER_TOKEN,
  // POSTGRES_PASSWORD or one that was kept. Empty for any other name.
  std::string Secret(const std::string& name) const;
  absl::Status KeepSecret(const std::string& name, const std::string& value);

  absl::Status Publish(const Variables& variables) const;

 private:
  DataDir(std::filesystem::path path, Descriptor lock, Variables secrets);

  const std::filesystem::path path_;
  const Descriptor lock_;
  Variables secrets_;
};

}  // namespace postern::cli
