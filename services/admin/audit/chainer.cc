#include "services/admin/audit/chainer.h"

#include <utility>

#include "libs/common/platform/status.h"
#include "libs/common/store/audit_log/outbox.h"
#include "libs/common/store/chores/exclusive.h"
#include "libs/common/store/pass.h"

namespace postern::admin {
namespace {

constexpr int kChainsAtOnce = 100;
// A chain is usually locked for a few milliseconds.
constexpr absl::Duration kChainLockTimeout = absl::Seconds(1);

}  // namespace

absl::StatusOr<loop::Progress> Chainer::Run() {
  if (last_ == audit::ChainId()) {
    ASSIGN_OR_RETURN(const bool any, audit_log::AnyUnchained(db_));
    if (!any) return loop::Progress::kIdle;
  }
  const audit::ChainId before = last_;
  const auto chain = [&](db::Transaction& tx) -> absl::StatusOr<Pass> {
    ASSIGN_OR_RETURN(const int count,
                     audit_log::ChainNext(
                         tx, keyring_, one_by_one_ ? 1 : kChainsAtOnce, last_));
    return Pass{.handled = count};
  };
  const absl::StatusOr<Pass> pass =
      chores::RunExclusively(db_, "audit_outbox", db::IfLocked::kSkip, chain,
                             {.lock_timeout = kChainLockTimeout});
  if (!pass.ok()) {
    if (!std::exchange(one_by_one_, true)) last_ = before;
    return pass.status();
  }
  if (pass->handled > 0) return loop::Progress::kMore;
  // If another replica is at it, this one keeps its place.
  if (!pass->ran) return loop::Progress::kIdle;
  last_ = {};
  one_by_one_ = false;
  return loop::Progress::kDone;
}

}  // namespace postern::admin
