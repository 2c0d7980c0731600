#include "libs/common/domain/sources/config.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "libs/common/domain/tenant.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/json/message.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "postern/internal/v1/sources.pb.h"

namespace postern::sources {
namespace {

using Entry = internal::v1::SourceEntry;

// Each has a thread and a connection in the relay that drains it.
constexpr size_t kMostSources = 500;

// The table that `postern sources sql` makes.
Layout OwnLayout(Dialect dialect) {
  Layout layout = dialect == Dialect::kPostgres
                      ? Layout{"postern", "source_outbox"}
                      : Layout{"", "postern_outbox"};
  std::ranges::copy(kFieldNames, layout.columns.begin());
  layout.columns[Field::kId] = layout.columns[Field::kOrder] = "position";
  layout.columns[Field::kCreatedAt] = layout.columns[Field::kProcessed] = "";
  return layout;
}

absl::StatusOr<Layout> PresetOf(const Entry& entry, Dialect dialect) {
  if (entry.preset().empty())
    return entry.columns().empty() ? OwnLayout(dialect) : Layout();
  if (entry.preset() != "debezium") return Invalid("preset: must be debezium");
  Layout layout{.table = "outboxevent"};
  layout.columns[Field::kId] = "id";
  layout.columns[Field::kType] = "type";
  layout.columns[Field::kPayload] = "payload";
  if (entry.columns().contains("order"))
    layout.columns[Field::kOrderingKey] = "aggregateid";
  return layout;
}

absl::StatusOr<Layout> LayoutOf(const Entry& entry, Dialect dialect) {
  ASSIGN_OR_RETURN(Layout layout, PresetOf(entry, dialect));
  if (const std::string_view table = Trim(entry.table()); !table.empty()) {
    const size_t dot = table.find('.');
    layout.schema = dot == std::string_view::npos ? "" : table.substr(0, dot);
    layout.table = table.substr(dot + 1);
  }
  RETURN_IF_ERROR(CheckText("table", layout.TableName(), 255));
  if (layout.table.empty()) return Invalid("table: is required with columns");

  for (const auto& [field, column] : entry.columns()) {
    const auto* const known = std::ranges::find(kFieldNames, field);
    if (known == kFieldNames.end()) {
      return Invalid("columns: \"{}\" is not one of {}", Printable(field),
                     fmt::join(kFieldNames, ", "));
    }
    RETURN_IF_ERROR(CheckText("columns." + field, column, 255));
    layout.columns.at(known - kFieldNames.begin()) = Trim(column);
  }
  for (const Field field : {Field::kId, Field::kType, Field::kPayload}) {
    if (layout.columns[field].empty())
      return Invalid("columns.{}: is required",
                     kFieldNames.at(static_cast<size_t>(field)));
  }
  if (!layout.columns[Field::kOrderingKey].empty() &&
      layout.columns[Field::kOrder].empty())
    return Invalid("columns.ordering_key: needs a column to `order` rows by");
  return layout;
}

absl::StatusOr<Config> ToConfig(const Entry& entry, const FileReader& read) {
  Config config{.name = entry.name(), .environment = entry.environment()};
  if (!CheckEnvironment(config.name).ok())
    return Invalid("name: must be 1 to 63 of A-Za-z0-9_.-");
  if (!config.environment.empty())
    RETURN_IF_ERROR(CheckEnvironment(config.environment));
  if (entry.url().empty() == entry.url_file().empty())
    return Invalid("needs exactly one of url and url_file");
  ASSIGN_OR_RETURN(const std::string url,
                   entry.url().empty()
                       ? Annotate("url_file", read(entry.url_file()))
                       : entry.url());
  config.url = Trim(url);
  if (config.url.starts_with("mysql://") ||
      config.url.starts_with("mariadb://")) {
    config.dialect = Dialect::kMysql;
  } else if (!config.url.starts_with("postgresql://") &&
             !config.url.starts_with("postgres://")) {
    return Invalid("url: must begin postgresql:// or mysql://");
  }
  ASSIGN_OR_RETURN(config.layout, LayoutOf(entry, config.dialect));
  return config;
}

absl::Status CheckDistinct(const Config& config,
                           const std::vector<Config>& earlier) {
  if (earlier.size() == kMostSources)
    return Invalid("is past the limit of {} sources", kMostSources);
  for (const Config& other : earlier) {
    if (other.name == config.name) return Invalid("name: is used twice");
    if (other.url == config.url &&
        other.layout.TableName() == config.layout.TableName())
      return Invalid("has the url and table of {}", other.name);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<Config>> ParseConfigs(std::string_view text,
                                                 const FileReader& read) {
  RETURN_IF_ERROR(json::Check(text));
  if (!Trim(text).starts_with('['))
    return Invalid(R"(must be an array, as in [{{"name": "a", "url": "b"}}])");
  std::vector<Config> configs;
  const auto add = [&](std::string_view value, Entry& entry) {
    RETURN_IF_ERROR(json::ReadMessage(value, entry));
    ASSIGN_OR_RETURN(Config config, ToConfig(entry, read));
    RETURN_IF_ERROR(CheckDistinct(config, configs));
    configs.push_back(std::move(config));
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(json::ForEach(Trim(text), [&](const std::string& /*index*/,
                                                std::string_view value) {
    Entry entry;
    const absl::Status status = add(value, entry);
    return Annotate(CheckEnvironment(entry.name()).ok()
                        ? "source " + entry.name()
                        : fmt::format("source number {}", configs.size() + 1),
                    status);
  }));
  return configs;
}

}  // namespace postern::sources
