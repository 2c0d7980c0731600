#include "services/admin/web/pages.h"

#include <absl/strings/str_replace.h>
#include <httplib.h>
#include <spdlog/spdlog.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <memory>
#include <sstream>
#include <string>
#include <string_view>

#include "services/admin/web/reply.h"

namespace postern::admin {
namespace {

namespace fs = std::filesystem;

struct File {
  std::shared_ptr<const std::string> body;
  std::string type;
};

// By URL path. A request only ever looks in here, and never at the disk.
std::map<std::string, File> ReadFiles() {
  const std::map<std::string, std::string> types{{".html", "text/html"},
                                                 {".css", "text/css"},
                                                 {".js", "text/javascript"},
                                                 {".svg", "image/svg+xml"},
                                                 {".txt", "text/plain"}};
  const fs::path root =
      fs::read_symlink("/proc/self/exe").parent_path().parent_path() /
      "share/postern/console";
  std::map<std::string, File> files;
  std::error_code error;
  for (const auto& entry : fs::recursive_directory_iterator(root, error)) {
    const fs::path& path = entry.path();
    const auto type = types.find(path.extension());
    if (type == types.end()) continue;
    std::ostringstream body;
    body << std::ifstream(path, std::ios::binary).rdbuf();
    files["/" + path.lexically_relative(root).string()] = {
        std::make_shared<const std::string>(body.str()),
        type->second + "; charset=utf-8"};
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

std::string PolicyFramedBy(std::string_view origins) {
  return fmt::format(
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src "
      "'self'; connect-src 'self'; "
      "base-uri 'none'; form-action 'none'; frame-ancestors {}",
      origins.empty() ? "'none'" : origins);
}

}  // namespace

void ServePages(const settings::Settings& settings, httplib::Server& server) {
  const std::string embedders =
      absl::StrReplaceAll(settings.portal_origins, {{",", " "}});
  server.Get(".*",
             [files = ReadFiles(), embedders](const httplib::Request& request,
                                              httplib::Response& response) {
               const auto found = files.find(FileFor(request.path));
               if (found == files.end()) {
                 response.status = 404;
                 return Reply(response, "not found\n", "text/plain");
               }
               const auto& [path, file] = *found;
               response.set_header(
                   "Content-Security-Policy",
                   PolicyFramedBy(path == "/portal.html" ? embedders : ""));
               response.set_header("Referrer-Policy", "no-referrer");
               // An asset's name changes with its content.
               response.set_header("Cache-Control",
                                   path.starts_with("/assets/")
                                       ? "public, max-age=31536000, immutable"
                                       : "no-cache");
               Reply(response, file.body, file.type);
             });
}

}  // namespace postern::admin
