#include "cli/config.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <cstdlib>

#include "cli/env_file.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/rpc/tls.h"
#include "libs/common/platform/settings/settings.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::cli {
namespace {

std::string VariableOf(std::string_view flag) {
  return "POSTERN_" + absl::AsciiStrToUpper(absl::StrReplaceAll(
                          ToAbsl(flag.substr(2)), {{"-", "_"}}));
}

// An address with its API key, or a database URL with its schema.
struct Target {
  std::string address;
  std::string key_or_schema;
};

absl::StatusOr<Target> FindTarget(const Arguments& arguments,
                                  std::string_view address_flag,
                                  std::string_view key_flag) {
  const auto address = FlagOrVariable(arguments, address_flag);
  const auto key_or_schema = FlagOrVariable(arguments, key_flag);
  // If the user named the address, the key or schema from `postern dev` is not
  // used, because it belongs to another installation.
  if (address) return Target{*address, key_or_schema.value_or("")};

  const std::string missing =
      fmt::format("{} is not set", VariableOf(address_flag));
  ASSIGN_OR_RETURN(const std::filesystem::path directory,
                   Annotate(missing, FindDataDir(arguments)));
  ASSIGN_OR_RETURN(Variables dev, ReadEnvFile(directory / "env"));
  if (!dev.contains(VariableOf(address_flag))) {
    return absl::FailedPreconditionError(
        fmt::format("{}, and no `postern dev` is running in {}; set it, pass "
                    "{} or start `postern dev`",
                    missing, directory.string(), address_flag));
  }
  return Target{dev[VariableOf(address_flag)],
                key_or_schema.value_or(dev[VariableOf(key_flag)])};
}

// An empty value is refused, where other variables take it for unset, because
// here that would mean every tenant.
absl::StatusOr<std::optional<std::string>> FindTenant(
    const Arguments& arguments) {
  std::optional<std::string> tenant = FlagOrVariable(arguments, "--as-tenant");
  if (tenant ? tenant->empty() : std::getenv("POSTERN_AS_TENANT") != nullptr)
    return Invalid(
        "--as-tenant (POSTERN_AS_TENANT): is empty; name a tenant, or leave it "
        "out");
  return tenant;
}

absl::StatusOr<rpc::Tls> FindTls(const Arguments& arguments) {
  const auto file = [&](std::string_view flag) {
    return rpc::PemFile{flag, FlagOrVariable(arguments, flag).value_or("")};
  };
  rpc::Tls tls{file("--tls-cert"), file("--tls-key"), file("--tls-ca"),
               FlagOrVariable(arguments, "--tls-name").value_or("")};
  if (tls.cert.path.empty() != tls.key.path.empty())
    return Invalid("--tls-cert and --tls-key must be given together");
  // TLS options without a CA are refused, because the key would be sent in the
  // clear although the user meant to use TLS.
  if (tls.authorities.path.empty() &&
      !(tls.cert.path.empty() && tls.server_name.empty()))
    return Invalid(
        "--tls-cert and --tls-name need --tls-ca, which turns TLS on");
  RETURN_IF_ERROR(rpc::CheckTls(tls));
  return tls;
}

}  // namespace

std::optional<std::string> FlagOrVariable(const Arguments& arguments,
                                          std::string_view flag) {
  if (auto value = arguments.Get(flag)) return value;
  const char* value = std::getenv(VariableOf(flag).c_str());
  if (value == nullptr || Trim(value).empty()) return std::nullopt;
  return std::string(Trim(value));
}

absl::StatusOr<std::filesystem::path> FindDataDir(const Arguments& arguments) {
  if (const auto given = FlagOrVariable(arguments, kDataDir.name)) {
    return std::filesystem::absolute(*given);
  }
  const char* home = std::getenv("HOME");
  if (home == nullptr) {
    return Invalid("there is no HOME to hold ~/.postern; pass --data-dir");
  }
  return std::filesystem::path(home) / ".postern";
}

Parameters ConnectionParameters(const Parameter& address) {
  return {
      address,
      {"--api-key", "KEY", "", "The key, @FILE or -. Default: POSTERN_API_KEY.",
       Form::kSecret},
      {"--as-tenant", "TENANT", "",
       "Act as a key of this tenant would. Default: POSTERN_AS_TENANT."},
      {"--tls-ca", "FILE", "",
       "Use TLS, and trust these authorities. Default: POSTERN_TLS_CA."},
      {"--tls-cert", "FILE", "",
       "The certificate to show. Default: POSTERN_TLS_CERT."},
      {"--tls-key", "FILE", "", "Its private key. Default: POSTERN_TLS_KEY."},
      {"--tls-name", "NAME", "",
       "The name in the server's certificate. Default: POSTERN_TLS_NAME, or "
       "its host."},
      kDataDir};
}

absl::StatusOr<Client> Connect(const Arguments& arguments,
                               const Parameter& address) {
  ASSIGN_OR_RETURN(const Target target,
                   FindTarget(arguments, address.name, "--api-key"));
  if (target.address.starts_with("http://") ||
      target.address.starts_with("https://")) {
    return Invalid("{}: \"{}\" is a URL; give the gRPC address, as HOST:PORT",
                   address.name, target.address);
  }
  const std::string& key = target.key_or_schema;
  if (key.empty()) {
    return Invalid(
        "POSTERN_API_KEY is not set; `postern keys bootstrap` makes a first "
        "key");
  }
  if (!std::ranges::all_of(key, absl::ascii_isgraph)) {
    return Invalid(
        "the API key holds a space or a character that no key has; copy it "
        "again");
  }
  ASSIGN_OR_RETURN(const rpc::Tls tls, FindTls(arguments));
  ASSIGN_OR_RETURN(const auto tenant, FindTenant(arguments));
  return Client(target.address, key, tls, tenant);
}

absl::StatusOr<std::string> FindSchema(const Arguments& arguments) {
  settings::Settings settings = settings::DefaultSettings();
  if (const auto schema = FlagOrVariable(arguments, kSchema.name))
    RETURN_IF_ERROR(settings::SetSetting(settings, "schema", *schema));
  return settings.schema;
}

absl::StatusOr<absl::Duration> FindDatabaseTimeout() {
  settings::Settings settings = settings::DefaultSettings();
  if (const auto timeout = FlagOrVariable({}, "--database-timeout")) {
    RETURN_IF_ERROR(
        settings::SetSetting(settings, "database_timeout", *timeout));
  }
  return settings.database_timeout;
}

Parameters DatabaseParameters() {
  return {{"--database-url", "URL", "",
           "A libpq URL or connection string. Default: POSTERN_DATABASE_URL."},
          kSchema,
          kDataDir};
}

absl::StatusOr<std::unique_ptr<db::Database>> OpenDatabase(
    const Arguments& arguments) {
  ASSIGN_OR_RETURN(const Target target,
                   FindTarget(arguments, "--database-url", "--schema"));
  return OpenDatabase(target.address, target.key_or_schema);
}

absl::StatusOr<std::unique_ptr<db::Database>> OpenDatabase(
    std::string_view url, std::string_view schema) {
  settings::Settings settings = settings::DefaultSettings();
  RETURN_IF_ERROR(settings::SetSetting(settings, "database_url", url));
  if (!schema.empty())
    RETURN_IF_ERROR(settings::SetSetting(settings, "schema", schema));
  ASSIGN_OR_RETURN(settings.database_timeout, FindDatabaseTimeout());
  return db::Database::Open(settings);
}

}  // namespace postern::cli
