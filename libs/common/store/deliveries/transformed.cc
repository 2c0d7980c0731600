#include "libs/common/store/deliveries/transformed.h"

#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/deliveries/keys.h"
#include "libs/common/store/deliveries/sql.h"

namespace postern::deliveries {
namespace {

absl::Status Forget(db::Transaction& tx, std::span<const Position> positions,
                    bool all) {
  if (positions.empty()) return absl::OkStatus();
  return tx.Execute(sql::TransformedForget{
      .all = all, .deliveries = KeysAt<sql::TransformedForget>(positions)});
}

}  // namespace

bool Transformation::IsDue(const v1::Endpoint& endpoint,
                           const internal::v1::EndpointSecrets& secrets) const {
  return !result && !endpoint.transformation().empty() &&
         (marked ||
          first_tried_at >= FromProto(secrets.transformation_toggled_at()));
}

absl::StatusOr<std::map<Key, Transformation>> ReadTransformations(
    db::Transaction& tx, std::span<const Position> positions) {
  ASSIGN_OR_RETURN(const auto rows,
                   tx.Query(sql::TransformedRead{
                       .deliveries = KeysAt<sql::TransformedRead>(positions)}));
  std::map<Key, Transformation> found;
  for (const auto& row : rows) {
    Transformation& stored = found[{row.endpoint_id, row.sequence}];
    stored.marked = row.marked;
    stored.first_tried_at = row.first_tried_at.value_or(absl::InfiniteFuture());
    if (!row.transformed.empty())
      stored.result.emplace().ParseFromString(row.transformed);
  }
  return found;
}

absl::Status KeepTransformed(db::Transaction& tx, Results& results) {
  sql::TransformedKeep::Deliveries batch;
  for (const auto& [key, result] : results) {
    batch.Add({.endpoint_id = key.first,
               .sequence = key.second,
               .result = result->SerializeAsString()});
  }
  ASSIGN_OR_RETURN(const auto rows,
                   tx.Query(sql::TransformedKeep{.deliveries = batch}));
  Results kept;
  for (const auto& row : rows) {
    auto node = results.extract({row.endpoint_id, row.sequence});
    if (!row.earlier.empty()) node.mapped()->ParseFromString(row.earlier);
    kept.insert(std::move(node));
  }
  results = std::move(kept);
  return absl::OkStatus();
}

absl::Status ForgetTransformed(db::Transaction& tx,
                               std::span<const Position> positions) {
  return Forget(tx, positions, false);
}

absl::Status TransformAgain(db::Transaction& tx,
                            std::span<const Position> positions) {
  return Forget(tx, positions, true);
}

}  // namespace postern::deliveries
