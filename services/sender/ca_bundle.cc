#include "services/sender/ca_bundle.h"

#include <curl/curl.h>
#include <openssl/err.h>
#include <openssl/x509_vfy.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <memory>
#include <utility>

#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::sender {
namespace {

constexpr std::chrono::seconds kBundleCheckInterval(1);

// This is libcurl's own default.
constexpr std::chrono::seconds kLongestCaCache = std::chrono::hours(24);

std::string SystemBundle() {
  const char* path = curl_version_info(CURLVERSION_NOW)->cainfo;
  return path == nullptr ? "" : path;
}

}  // namespace

absl::Status CheckCaBundle(const std::string& path) {
  if (access(path.c_str(), R_OK) != 0) {
    return Invalid("ca_bundle: cannot read \"{}\": {}", Printable(path),
                   std::strerror(errno));
  }
  const std::unique_ptr<X509_STORE, decltype(&X509_STORE_free)> store(
      X509_STORE_new(), X509_STORE_free);
  if (X509_STORE_load_file(store.get(), path.c_str()) == 1)
    return absl::OkStatus();
  ERR_clear_error();
  return Invalid("ca_bundle: \"{}\" is not a file of PEM certificates",
                 Printable(path));
}

CaBundleWatch::CaBundleWatch(std::string path)
    : path_(path.empty() ? SystemBundle() : std::move(path)),
      in_use_(CurrentVersion()),
      seen_(in_use_) {}

bool CaBundleWatch::Changed(Clock::time_point now) {
  if (now < seen_at_ + kBundleCheckInterval) return false;
  const Version current = CurrentVersion();
  const bool changed = current == seen_ && current != in_use_;
  if (changed) {
    in_use_ = current;
    changed_at_ = seen_at_;
  }
  seen_ = current;
  seen_at_ = now;
  return changed;
}

std::chrono::seconds CaBundleWatch::MaxCacheAge(Clock::time_point now) const {
  if (!changed_at_) return kLongestCaCache;
  return std::min(std::chrono::floor<std::chrono::seconds>(now - *changed_at_),
                  kLongestCaCache);
}

// A file that is missing has a version too.
CaBundleWatch::Version CaBundleWatch::CurrentVersion() const {
  struct stat file{};
  if (stat(path_.c_str(), &file) != 0) return {};
  return {file.st_ino, file.st_size, file.st_ctim.tv_sec, file.st_ctim.tv_nsec};
}

}  // namespace postern::sender
