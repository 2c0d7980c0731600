#include "libs/common/platform/db/conninfo.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <libpq-fe.h>
#include <openssl/x509.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::db {
namespace {

using Keywords = std::map<std::string, std::string>;

// These only tune Prisma's own pool.
constexpr auto kIgnored = std::to_array<std::string_view>(
    {"pgbouncer", "connection_limit", "pool_timeout"});

// libpq's own message is not passed on, because it can quote the password.
std::optional<Keywords> ParseKeywords(const std::string& conninfo) {
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> parsed(
      PQconninfoParse(conninfo.c_str(), nullptr), PQconninfoFree);
  if (parsed == nullptr) return std::nullopt;
  Keywords keywords;
  for (const auto* option = parsed.get(); option->keyword != nullptr; ++option)
    if (option->val != nullptr) keywords[option->keyword] = option->val;
  return keywords;
}

bool IsWord(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '-' || c == '+' ||
           c == ':';
  });
}

absl::Status RefuseParameter(std::string_view name) {
  if (name == "schema" || name == "currentSchema") {
    return Invalid(
        "libpq has no parameter \"{}\"; remove it. The setting `schema` names "
        "Postern's schema, and a source's `table` can name its own",
        name);
  }
  if (name == "ssl")
    return Invalid("in place of \"ssl\", write sslmode=verify-full or disable");
  return Invalid(
      "the parameter \"{}\" is not libpq's, or its value is not "
      "percent-encoded; remove or encode it",
      IsWord(name) ? name : "?");
}

// Leaves a URL with only the parameters that libpq knows.
absl::StatusOr<std::string> SiftUrl(std::string_view url) {
  const size_t scheme_end = url.find("://");
  const std::string_view scheme = url.substr(0, scheme_end);
  if (scheme_end == std::string_view::npos || !IsWord(scheme))
    return std::string(url);
  if (scheme != "postgresql" && scheme != "postgres")
    return Invalid("in place of \"{}://\", write postgresql://", scheme);

  // A password may hold a question mark.
  const size_t host = url.find_first_of("@/", scheme_end + 3);
  const size_t query = url.find('?', host == std::string_view::npos ? 0 : host);
  std::string sifted(url.substr(0, query));
  if (query == std::string_view::npos) return sifted;
  char separator = '?';
  for (const auto piece :
       absl::StrSplit(ToAbsl(url.substr(query + 1)), '&', absl::SkipEmpty())) {
    const std::string parameter(piece);
    const std::string name = parameter.substr(0, parameter.find('='));
    if (std::ranges::count(kIgnored, name) > 0) continue;
    if (!ParseKeywords("postgresql://?" + parameter))
      return RefuseParameter(name);
    sifted += std::exchange(separator, '&') + parameter;
  }
  return sifted;
}

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string ValueOf(const Keywords& keywords, const std::string& keyword,
                    const char* variable) {
  const auto given = keywords.find(keyword);
  return given == keywords.end() ? Variable(variable) : given->second;
}

// libpq trusts only ~/.postgresql/root.crt unless it is told otherwise, and
// before version 16 it takes "system" for the name of a file.
absl::Status TrustSystemAuthorities(Keywords& keywords) {
  const std::string mode = ValueOf(keywords, "sslmode", "PGSSLMODE");
  const std::string roots = ValueOf(keywords, "sslrootcert", "PGSSLROOTCERT");
  const std::string own_roots = Variable("HOME") + "/.postgresql/root.crt";
  const bool has_no_roots = roots.empty() && mode.starts_with("verify-") &&
                            !keywords.contains("service") &&
                            access(own_roots.c_str(), F_OK) != 0;
  if (roots != "system" && !has_no_roots) return absl::OkStatus();
  if (roots == "system" && !mode.empty() && mode != "verify-full")
    return Invalid("with sslrootcert=system, write sslmode=verify-full");

  // Anyone can get a certificate from a public authority, so the name in it
  // must be checked too.
  keywords["sslmode"] = "verify-full";
  const std::string file = Variable(X509_get_default_cert_file_env());
  keywords["sslrootcert"] = file.empty() ? X509_get_default_cert_file() : file;
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::string> CompleteConninfo(const std::string& url,
                                             absl::Duration timeout) {
  ASSIGN_OR_RETURN(const std::string sifted, SiftUrl(Trim(url)));
  std::optional<Keywords> keywords = ParseKeywords(sifted);
  if (!keywords) {
    return Invalid(
        "is not of the form postgresql://user:password@host:port/database");
  }
  // libpq would take a piece of such a password for a port or a host, and quote
  // it.
  if (ValueOf(*keywords, "port", "PGPORT").find_first_not_of("0123456789, ") !=
          std::string::npos ||
      ValueOf(*keywords, "host", "PGHOST").find('@', 1) != std::string::npos)
    return Invalid(
        "has a malformed host or port; percent-encode any / or @ in its "
        "password");
  RETURN_IF_ERROR(TrustSystemAuthorities(*keywords));
  const std::string hosts = ValueOf(*keywords, "host", "PGHOST") +
                            ValueOf(*keywords, "hostaddr", "PGHOSTADDR");
  if (hosts.find(',') != std::string::npos)
    keywords->emplace("target_session_attrs", "read-write");
  keywords->emplace("connect_timeout",
                    std::to_string(absl::ToInt64Seconds(
                        absl::Ceil(timeout, absl::Seconds(1)))));
  keywords->emplace("fallback_application_name", "postern");
  (*keywords)["client_encoding"] = "UTF8";

  std::string conninfo;
  for (const auto& [name, value] : *keywords) {
    conninfo +=
        fmt::format("{}='{}' ", name,
                    absl::StrReplaceAll(value, {{"\\", "\\\\"}, {"'", "\\'"}}));
  }
  return conninfo;
}

}  // namespace postern::db
