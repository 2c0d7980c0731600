#include "libs/common/store/sources/intake.h"

#include <deque>
#include <set>
#include <string>
#include <utility>

#include "libs/common/domain/events/types.h"
#include "libs/common/domain/tenant.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/catalog/catalog.h"
#include "libs/common/store/event_log/insert.h"

namespace postern::sources {
namespace {

// Sorts rows into events and dead letters. Each has its id from the start.
class Sorter {
 public:
  Sorter(db::Transaction& tx, const Config& config)
      : tx_(tx), config_(config), clock_(tx.now()) {}

  absl::Status Add(const Row& row) {
    absl::StatusOr<events::Event> event = ToEvent(row, config_);
    if (!event.ok()) return KeepInvalid(row, event.status());
    const absl::StatusOr<EventId> id =
        row[Field::kEventId].empty()
            ? NewId()
            : CheckEventId(row[Field::kEventId], tx_.now());
    if (!id.ok()) {
      RefuseWithNewId(*std::move(event), id.status());
    } else if (!ids_.insert(*id).second) {
      RefuseWithNewId(*std::move(event), Taken(*id));
    } else {
      event->id = *id;
      events_.push_back(*std::move(event));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Intake> Store() {
    if (!config_.layout.columns[Field::kEventId].empty())
      RETURN_IF_ERROR(DropTaken());
    ASSIGN_OR_RETURN(const auto results, event_log::Insert(tx_, events_));
    for (size_t i = 0; i < results.size(); ++i) {
      if (!results[i].ok())
        Refuse(std::move(events_[i]), results[i].status());
      else if (*results[i] == events_[i].id)
        ++intake_.stored;
    }
    if (refused_.empty()) return intake_;
    RETURN_IF_ERROR(event_log::InsertRefused(tx_, refused_));
    RETURN_IF_ERROR(outbox::AddDeadLetters(tx_, intake_.dead_letters));
    return intake_;
  }

 private:
  static absl::Status Taken(const EventId& id) {
    return Invalid("event_id: {} is another event's", id.ToString());
  }

  // The times rise, so that history has the rows in their order.
  EventId NewId() { return EventId::At(clock_ += absl::Microseconds(1)); }

  // A row whose event is stored already has come back, as after a restore.
  absl::Status DropTaken() {
    ASSIGN_OR_RETURN(const auto taken, event_log::FindTaken(tx_, events_));
    for (events::Event& event : std::exchange(events_, {})) {
      const auto same = taken.find(event.id);
      if (same == taken.end()) {
        events_.push_back(std::move(event));
      } else if (!same->second) {
        RefuseWithNewId(std::move(event), Taken(same->first));
      }
    }
    return absl::OkStatus();
  }

  absl::Status KeepInvalid(const Row& row, const absl::Status& fault) {
    bool catalog_redacts = false;
    if (events::IsTypeName(row[Field::kType])) {
      ASSIGN_OR_RETURN(
          const auto listed,
          catalog::ListTypes(tx_, {.environment = EnvironmentOf(row, config_),
                                   .name = row[Field::kType],
                                   .limit = 1}));
      catalog_redacts = !listed.empty() && !listed[0].redact().empty();
    }
    const std::string& kept = texts_.emplace_back(KeepText(row, config_));
    events::Event event = InvalidRowEvent(row, config_, kept, catalog_redacts);
    RefuseWithNewId(std::move(event), fault);
    return absl::OkStatus();
  }

  void RefuseWithNewId(events::Event event, const absl::Status& fault) {
    event.id = NewId();
    Refuse(std::move(event), fault);
  }

  // The idempotency key is left for an event that goes out.
  void Refuse(events::Event event, const absl::Status& fault) {
    intake_.dead_letters.push_back(
        {.id = event.id,
         .tenant_key = TenantKey(event.environment, event.tenant),
         .type = event.type,
         .error = fmt::format("source {}: {}", config_.name, Message(fault))});
    event.idempotency_key.clear();
    refused_.push_back(std::move(event));
  }

  db::Transaction& tx_;
  const Config& config_;
  absl::Time clock_;
  std::set<EventId> ids_;
  std::vector<events::Event> events_;
  std::vector<events::Event> refused_;
  // The payloads that refused events borrow.
  std::deque<std::string> texts_;
  Intake intake_;
};

}  // namespace

absl::StatusOr<Intake> TakeIn(db::Transaction& tx, const Config& config,
                              std::span<const Row* const> rows) {
  Sorter sorter(tx, config);
  for (const Row* row : rows) RETURN_IF_ERROR(sorter.Add(*row));
  return sorter.Store();
}

}  // namespace postern::sources
