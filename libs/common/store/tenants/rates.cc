#include "libs/common/store/tenants/rates.h"

#include "libs/common/platform/status.h"
#include "libs/common/store/tenants/sql.h"

namespace postern::tenants {

absl::StatusOr<Rates> TryLockRates(db::Transaction& tx,
                                   const std::set<std::string>& tenant_keys) {
  Rates rates;
  if (tenant_keys.empty()) return rates;
  ASSIGN_OR_RETURN(const auto rows,
                   tx.Query(sql::RateTryLock{.tenant_keys = tenant_keys}));
  for (const auto& row : rows)
    rates.emplace(
        row.tenant_key,
        policy::Rate{static_cast<double>(row.rate_limit), row.rate_clock});
  return rates;
}

absl::Status StoreRates(db::Transaction& tx, const Rates& rates) {
  if (rates.empty()) return absl::OkStatus();
  sql::RateStore::Rates batch;
  for (const auto& [tenant_key, rate] : rates)
    batch.Add({.tenant_key = tenant_key, .clock = rate.clock});
  return tx.Execute(sql::RateStore{.rates = batch});
}

}  // namespace postern::tenants
