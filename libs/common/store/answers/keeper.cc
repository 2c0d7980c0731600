#include "libs/common/store/answers/keeper.h"

#include <absl/strings/ascii.h>
#include <absl/time/time.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <algorithm>
#include <array>
#include <vector>

#include "libs/common/domain/ids.h"
#include "libs/common/domain/tenant.h"
#include "libs/common/platform/crypto/hash.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/rpc/rpc.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/answers/sql.h"
#include "postern/v1/tenant.pb.h"

namespace postern::answers {
namespace {

namespace pb = google::protobuf;

constexpr size_t kMaxKeyBytes = 255;
constexpr absl::Duration kLifetime = absl::Hours(24);
// A call that has not taken effect by then is taken to have died.
constexpr absl::Duration kLapse = absl::Seconds(30);

// Every other call is taken to change something.
bool OnlyReads(const pb::Message& request) {
  constexpr auto kVerbs = std::to_array<std::string_view>(
      {"Check", "Explain", "Export", "Get", "List", "Read", "Verify"});
  const std::string_view name = request.GetDescriptor()->name();
  const auto* second_word =
      std::find_if(name.begin() + 1, name.end(), absl::ascii_isupper);
  return std::ranges::count(kVerbs,
                            std::string_view(name.begin(), second_word)) > 0;
}

std::string DigestOf(const pb::Message& request) {
  std::string bytes;
  {
    pb::io::StringOutputStream sink(&bytes);
    pb::io::CodedOutputStream stream(&sink);
    // A map's entries would otherwise come in any order.
    stream.SetSerializationDeterministic(true);
    request.SerializeToCodedStream(&stream);
  }
  return crypto::Sha256(bytes);
}

// Whose purge takes the answer.
std::string TenantKeyOf(const v1::Key& caller, const pb::Message& request,
                        const pb::Message& response) {
  const auto* registration = dynamic_cast<const v1::Tenant*>(&response);
  std::string tenant =
      registration == nullptr ? caller.tenant() : registration->id();
  for (const pb::Message* message : {&response, &request}) {
    const auto* field = message->GetDescriptor()->FindFieldByName("tenant");
    if (tenant.empty() && field != nullptr &&
        field->type() == pb::FieldDescriptor::TYPE_STRING)
      tenant = message->GetReflection()->GetString(*message, field);
  }
  return TenantKey(caller.environment(), tenant);
}

std::string OwnerOf(const Ticket& ticket) {
  return "answer " + ToHex(ticket.identity);
}

}  // namespace

absl::Status CheckKey(std::string_view key) {
  if (!key.empty() && key.size() <= kMaxKeyBytes &&
      std::ranges::all_of(key, absl::ascii_isprint))
    return absl::OkStatus();
  return Invalid("{}: must be 1 to {} printable ASCII characters", kKeyMetadata,
                 kMaxKeyBytes);
}

absl::StatusOr<std::string> IdentityOf(const rpc::Metadata& metadata,
                                       const v1::Key& caller,
                                       const pb::Message& request) {
  const std::vector<std::string_view> keys =
      rpc::ValuesOf(metadata, {kKeyMetadata});
  if (keys.empty()) return "";
  if (keys.size() > 1)
    return Invalid("{}: is given more than once", kKeyMetadata);
  RETURN_IF_ERROR(CheckKey(keys.front()));
  // Events store this, so it must not change.
  return crypto::Sha256(fmt::format("{} {} {} {}", caller.id(),
                                    json::Quote(caller.tenant()),
                                    request.GetTypeName(), keys.front()));
}

absl::Status Ticket::Punch(db::Transaction& tx) const {
  if (identity.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const auto rows, tx.Query(sql::AnswerMarkApplied{
                                        .identity = identity, .token = token}));
  if (!rows.empty()) return absl::OkStatus();
  return absl::FailedPreconditionError(
      fmt::format("{}: a repeat of this call has taken over", kKeyMetadata));
}

absl::Status Keeper::Run(
    const rpc::Metadata& metadata, const v1::Key& caller,
    const pb::Message& request, pb::Message& response,
    const std::function<absl::Status(const Ticket&)>& handle) const {
  if (OnlyReads(request)) return handle({});
  Ticket ticket{.token = RandomId()};
  ASSIGN_OR_RETURN(ticket.identity, IdentityOf(metadata, caller, request));
  if (ticket.identity.empty()) return handle({});
  // If a database crash undoes this, Punch finds that out.
  ASSIGN_OR_RETURN(const bool first, db_.Transact(
                                         [&](db::Transaction& tx) {
                                           return Reserve(tx, ticket, request,
                                                          response);
                                         },
                                         {.durable = false}));
  if (!first) return absl::OkStatus();

  // If either statement below fails, the caller still needs to hear the
  // outcome.
  absl::Status outcome = handle(ticket);
  if (!outcome.ok()) {
    db_.Execute(sql::AnswerRelease{.identity = ticket.identity,
                                   .token = ticket.token})
        .IgnoreError();
    return outcome;
  }
  const std::string answer = response.SerializeAsString();
  db_.Execute(sql::AnswerKeep{
                  .answer = keyring_ == nullptr
                                ? answer
                                : keyring_->Seal(answer, OwnerOf(ticket)),
                  .identity = ticket.identity,
                  .tenant_key = TenantKeyOf(caller, request, response),
                  .token = ticket.token})
      .IgnoreError();
  return outcome;
}

absl::StatusOr<bool> Keeper::Reserve(db::Transaction& tx, const Ticket& ticket,
                                     const pb::Message& request,
                                     pb::Message& response) const {
  const std::string digest = DigestOf(request);
  ASSIGN_OR_RETURN(const auto taken,
                   tx.Query(sql::AnswerReserve{.identity = ticket.identity,
                                               .lapse = kLapse,
                                               .lifetime = kLifetime,
                                               .request = digest,
                                               .token = ticket.token}));
  if (!taken.empty()) return true;

  // That statement has locked the row, so it is still there.
  ASSIGN_OR_RETURN(const auto rows,
                   tx.Query(sql::AnswerRead{.identity = ticket.identity}));
  const auto& first = rows[0];
  if (first.request != digest)
    return absl::AlreadyExistsError(
        fmt::format("{}: was used with another request", kKeyMetadata));
  if (!first.answered && first.began_at > tx.now() - kLapse)
    return absl::AbortedError(fmt::format(
        "{}: its first call is in progress; try again", kKeyMetadata));
  if (!first.answered)
    return absl::FailedPreconditionError(
        fmt::format("{}: its first call took effect, but the answer was lost",
                    kKeyMetadata));
  ASSIGN_OR_RETURN(
      const std::string answer,
      keyring_ == nullptr
          ? first.answer
          : Annotate(kKeyMetadata,
                     keyring_->Open(first.answer, OwnerOf(ticket))));
  response.ParseFromString(answer);
  return false;
}

absl::StatusOr<int> Purge(db::Transaction& tx, std::string_view tenant_key,
                          int limit) {
  ASSIGN_OR_RETURN(
      const auto deleted,
      tx.Query(sql::AnswerPurge{.limit = limit, .tenant_key = tenant_key}));
  return deleted.size();
}

absl::StatusOr<Pruned> Prune(db::Transaction& tx, const Chunk& chunk) {
  return PruneByNumber<sql::AnswerPrune>(tx, chunk);
}

}  // namespace postern::answers
