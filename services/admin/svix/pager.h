#pragma once

#include <absl/status/statusor.h>

#include <algorithm>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/position.h"
#include "services/admin/paging.h"

namespace postern::admin {

// Fills a page of one of Svix's lists. An iterator is the key of an item, and
// one that begins with a dash asks for the page before that item. So a list is
// walked in its own order or against it, and the page is always in its own.
template <typename Page>
class Pager {
 public:
  using Item = std::remove_pointer_t<decltype(Page().add_data())>;

  // `listed` is the order of the list, unless the request gives one.
  static absl::StatusOr<Pager> For(const auto& request, Order listed);

  // Which way to walk, and from which key. An empty key is the start.
  Order order() const { return order_; }
  const std::string& after() const { return after_; }

  // Has `scan` offer the next `limit` rows, and again until the page is full.
  // It returns whether it found that many.
  absl::StatusOr<Page> Fill(
      const std::function<absl::StatusOr<bool>(int limit)>& scan);

  // Adds what `show` returns, if there is room. That may be NOT_FOUND.
  absl::Status Offer(const std::string& key,
                     const std::function<absl::StatusOr<Item>()>& show);

  // Sorts rows that were read in any order for the walk, and drops those that
  // are behind it. `key_of` gives a row's key.
  template <typename Row>
  void Arrange(std::vector<Row>& rows, const auto& key_of) const {
    const auto precedes = [&](const std::string& a, const std::string& b) {
      return order_ == Order::kOldestFirst ? a < b : a > b;
    };
    std::erase_if(rows, [&](const Row& row) {
      return !after_.empty() && !precedes(after_, key_of(row));
    });
    std::ranges::sort(rows, precedes, key_of);
  }

  // Says that the rows up to `key` have been looked at.
  void Pass(const std::string& key) {
    if (!overflowed_) after_ = key;
  }

 private:
  static constexpr int kDefaultSize = 50;
  static constexpr int kLargestSize = 250;
  static constexpr int kLargestWindow = 1'000;

  Order order_{};
  bool backwards_ = false;
  int size_ = kDefaultSize;
  std::string after_;

  Page page_;
  // The keys of the items that were added first and last.
  std::string first_;
  std::string last_;
  size_t bytes_ = 0;
  bool overflowed_ = false;
};

inline absl::Status BadIterator() {
  return Invalid("iterator: is not from this list");
}

template <typename Page>
absl::StatusOr<Pager<Page>> Pager<Page>::For(const auto& request,
                                             Order listed) {
  Pager pager;
  if (request.has_limit()) pager.size_ = request.limit();
  if (pager.size_ < 1 || pager.size_ > kLargestSize)
    return Invalid("limit: must be from 1 to {}", kLargestSize);
  if constexpr (requires { request.order(); }) {
    if (request.order() == "ascending") {
      listed = Order::kOldestFirst;
    } else if (request.order() == "descending") {
      listed = Order::kNewestFirst;
    } else if (!request.order().empty()) {
      return absl::UnknownError("order: must be ascending or descending");
    }
  }
  if (request.iterator() == "-") return BadIterator();
  pager.backwards_ = request.iterator().starts_with('-');
  pager.after_ = request.iterator().substr(pager.backwards_ ? 1 : 0);
  RETURN_IF_ERROR(CheckText("iterator", pager.after_, 255));
  // With nothing else to place it, a page begins right after this time.
  if constexpr (requires { request.after(); })
    pager.backwards_ |= request.has_after() && !request.has_before() &&
                        request.iterator().empty();
  pager.order_ = (listed == Order::kNewestFirst) != pager.backwards_
                     ? Order::kNewestFirst
                     : Order::kOldestFirst;
  return pager;
}

template <typename Page>
absl::StatusOr<Page> Pager<Page>::Fill(
    const std::function<absl::StatusOr<bool>(int)>& scan) {
  bool more = true;
  // Most filters fill the page from the first window, so that one is small.
  for (int scanned = 0, limit = size_ + 1;
       more && !overflowed_ && scanned < kMostScanned;
       scanned += limit, limit = std::min(4 * limit, kLargestWindow)) {
    ASSIGN_OR_RETURN(more, scan(limit));
  }
  page_.set_done(!more && !overflowed_);
  std::string near = first_;
  std::string far = page_.done() ? last_ : after_;
  if (backwards_) {
    std::swap(near, far);
    std::reverse(page_.mutable_data()->pointer_begin(),
                 page_.mutable_data()->pointer_end());
  }
  page_.set_iterator(far);
  if (!near.empty()) page_.set_prev_iterator("-" + near);
  return std::move(page_);
}

template <typename Page>
absl::Status Pager<Page>::Offer(
    const std::string& key, const std::function<absl::StatusOr<Item>()>& show) {
  if (overflowed_) return absl::OkStatus();
  absl::StatusOr<Item> item = show();
  if (absl::IsNotFound(item.status())) return absl::OkStatus();
  RETURN_IF_ERROR(item.status());
  overflowed_ = page_.data_size() == size_ || bytes_ > kPageBytes;
  if (overflowed_) return absl::OkStatus();
  bytes_ += item->ByteSizeLong();
  *page_.add_data() = *std::move(item);
  if (first_.empty()) first_ = key;
  after_ = last_ = key;
  return absl::OkStatus();
}

}  // namespace postern::admin
