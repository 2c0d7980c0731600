#include "services/admin/pages.h"

#include <absl/strings/str_replace.h>
#include <spdlog/spdlog.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <string_view>

#include "libs/common/domain/guard/url.h"

namespace postern::admin {
namespace {

namespace fs = std::filesystem;

// By URL path. A request only ever looks in here, and never at the disk.
std::map<std::string, http::Response> ReadFiles() {
  const std::map<std::string, std::string> types{
      {".html", "text/html"},     {".css", "text/css"},
      {".js", "text/javascript"}, {".json", "application/json"},
      {".svg", "image/svg+xml"},  {".txt", "text/plain"}};
  const fs::path root =
      fs::read_symlink("/proc/self/exe").parent_path().parent_path() /
      "share/postern/console";
  std::map<std::string, http::Response> files;
  std::error_code error;
  for (const auto& entry : fs::recursive_directory_iterator(root, error)) {
    const fs::path& path = entry.path();
    const auto type = types.find(path.extension());
    if (type == types.end()) continue;
    std::ostringstream body;
    body << std::ifstream(path, std::ios::binary).rdbuf();
    files["/" + path.lexically_relative(root).string()] = {
        200, body.str(), type->second + "; charset=utf-8"};
  }
  if (error)
    spdlog::warn("there is no console: cannot read {}: {}", root.string(),
                 error.message());
  return files;
}

// The console routes in the browser, so a path that names no file gets the
// console's or the portal's page.
std::string FileFor(const std::string& path) {
  if (path == "/portal" || path.starts_with("/portal/")) return "/portal.html";
  return path.find('.') == std::string::npos ? "/index.html" : path;
}

std::string PolicyOf(std::string_view embedders, std::string_view logo_url) {
  return fmt::format(
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src "
      "'self'{}{}; connect-src 'self'; "
      "base-uri 'none'; form-action 'none'; frame-ancestors {}",
      logo_url.empty() ? "" : " ", guard::OriginOf(logo_url),
      embedders.empty() ? "'none'" : embedders);
}

}  // namespace

std::function<http::Response(const http::Request&)> LoadPages(
    const settings::Settings& settings, std::string_view logo_url) {
  const std::string for_portal = PolicyOf(
      absl::StrReplaceAll(settings.portal_origins, {{",", " "}}), logo_url);
  return [files = ReadFiles(), for_portal](const http::Request& request) {
    const auto found = files.find(FileFor(request.path));
    if (found == files.end()) return http::Response(404, "not found\n");
    const auto& [path, file] = *found;
    http::Response response = file;
    response.headers = {
        {"Content-Security-Policy",
         path == "/portal.html" ? for_portal : PolicyOf("", "")},
        {"Referrer-Policy", "no-referrer"},
        // An asset's name changes with its content.
        {"Cache-Control", path.starts_with("/assets/")
                              ? "public, max-age=31536000, immutable"
                              : "no-cache"}};
    return response;
  };
}

}  // namespace postern::admin
