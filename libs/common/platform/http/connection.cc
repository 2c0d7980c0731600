#include "libs/common/platform/http/connection.h"

#include <absl/strings/match.h>

#include <algorithm>
#include <boost/asio/post.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <limits>
#include <utility>

#include "libs/common/platform/http/encoding.h"
#include "libs/common/platform/metrics/metrics.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::http {
namespace {

using boost::system::error_code;
using ParseError = boost::beast::http::error;
using std::chrono::milliseconds;
using std::chrono::seconds;

// Load balancers keep an idle connection for 60 seconds, and must be the side
// that closes it.
constexpr seconds kLongestIdle(75);
// A handshake or a head gets this long. So does a body, and a second more for
// each kSlowestRate bytes of it.
constexpr seconds kPatience(10);
constexpr size_t kSlowestRate = 16 << 10;
constexpr seconds kLongestLinger(2);

// A body up to this size is read before its handler is asked, is worked on by
// the thread that has it, and needs no room in the budget for bodies.
constexpr size_t kSmallBody = 16 << 10;
constexpr size_t kHeadPiece = 2 << 10;
constexpr size_t kBodyPiece = 64 << 10;

Clock::duration TimeFor(size_t bytes) {
  return Clock::duration(seconds(1)) * static_cast<int64_t>(bytes) /
         static_cast<int64_t>(kSlowestRate);
}

// Some clients send one after a body.
void DropEmptyLines(boost::beast::flat_buffer& buffer) {
  const std::string_view bytes(static_cast<const char*>(buffer.data().data()),
                               buffer.size());
  buffer.consume(std::min(bytes.find_first_not_of("\r\n"), bytes.size()));
}

prometheus::Counter& Cuts(const char* cause) {
  return metrics::Counter("postern_http_cuts_total",
                          "HTTP connections that a limit closed.",
                          {{"cause", cause}});
}

Refusal Busy() {
  return {absl::ResourceExhaustedError(
      "too many large bodies are in progress; try again")};
}

Refusal Malformed(const error_code& error) {
  return {Invalid("the request is not valid HTTP/1.1: {}", error.message())};
}

}  // namespace

void StartCounters() {
  for (const char* cause : {"crowded", "slow"}) Cuts(cause);
}

Connection::Connection(asio::ip::tcp::socket socket, Commons& commons)
    : commons_(commons),
      signal_(socket.get_executor()),
      stream_(std::move(socket), commons.tls.get()),
      share_(commons.connections, [this] { Evict(); }),
      body_share_(commons.bodies, [this] { Evict(); }) {}

Task<void> Connection::Serve() {
  WaitOnClient(Stage::kIdle, kPatience);
  if (!Charge()) co_return;
  for (bool more = co_await stream_.ShakeHands(); more;)
    more = co_await ServeOne();
  // Only a client that is still sending needs this.
  if ((parser_ && !parser_->is_done()) || stream_.HasUnreadBytes()) {
    WaitOnClient(Stage::kTransferring, kLongestLinger);
    co_await stream_.Linger();
  }
}

void Connection::Watch(Clock::time_point now) {
  const std::optional<Clock::time_point>& closing_at = commons_.closing_at;
  if (stage_ == Stage::kHandling) {
    if (closing_at || stream_.HasHungUp()) abandoned_.request_stop();
  } else if (now > deadline_) {
    if (stage_ == Stage::kTransferring) Cuts("slow").Increment();
    stream_.Cut();
  } else if (closing_at && (now > *closing_at || (stage_ == Stage::kIdle &&
                                                  !stream_.HasUnreadBytes()))) {
    stream_.Cut();
  }
}

void Connection::Evict() {
  Cuts("crowded").Increment();
  stream_.Cut();
}

Task<bool> Connection::ServeOne() {
  Refusal refusal = co_await ReceiveHead();
  const bool keep_alive = refusal.error.ok() && parser_->keep_alive();
  if (refusal.error.ok() && !parser_->chunked() &&
      parser_->content_length().value_or(0) <= kSmallBody)
    refusal = co_await ReceiveBody(kSmallBody);
  if (absl::IsCancelled(refusal.error)) co_return false;

  Response response;
  if (refusal.error.ok()) {
    response = co_await Handle();
  } else {
    response = Refuse(refusal);
  }
  const bool more = keep_alive && parser_->is_done() && !commons_.closing_at;
  const bool sent = co_await Send(response, more);
  if (!sent && response.if_lost) response.if_lost();
  co_return (sent && more);
}

Task<Refusal> Connection::ReceiveHead() {
  // Assigning would keep the memory of the last request's strings.
  std::exchange(request_, {.peer = stream_.peer()});
  head_bytes_ = 0;
  if (buffer_.capacity() > kHeadPiece) buffer_.shrink_to_fit();
  parser_.emplace();
  parser_->header_limit(kMostHeadBytes);
  parser_->body_limit(std::numeric_limits<uint64_t>::max());
  WaitOnClient(Stage::kIdle, kLongestIdle);

  const error_code error = co_await Parse(std::nullopt);
  if (error == ParseError::partial_message)
    co_return Refusal{absl::CancelledError()};
  if (error == ParseError::header_limit) co_return HeadTooLarge();
  co_return error ? Malformed(error) : TakeHead(*parser_, request_);
}

Task<Refusal> Connection::ReceiveBody(size_t limit) {
  if (parser_->is_done()) co_return Refusal();
  const size_t size = parser_->content_length().value_or(limit);
  if (size > limit) co_return TooLarge(limit);
  WaitOnClient(Stage::kTransferring, kPatience);
  if (absl::EqualsIgnoreCase(ToAbsl(request_.Header("expect")), "100-continue"))
    co_await stream_.Write("HTTP/1.1 100 Continue\r\n\r\n");

  parser_->body_limit(limit);
  const error_code error = co_await Parse(limit);
  request_.body = std::move(parser_->get().body());
  if (error == ParseError::partial_message)
    co_return Refusal{absl::CancelledError("the body was cut short")};
  if (error == ParseError::body_limit) co_return TooLarge(limit);
  if (error == ParseError::buffer_overflow) co_return Busy();
  co_return error ? Malformed(error) : Refusal();
}

Task<error_code> Connection::Parse(std::optional<size_t> body_limit) {
  const bool head_only = !body_limit;
  const std::string& body = parser_->get().body();
  bool has_room = false;
  while (!(head_only ? parser_->is_header_done() : parser_->is_done())) {
    // A chunked body that is not small is taken to be as large as it may be.
    const size_t size = head_only
                            ? 0
                            : parser_->content_length().value_or(
                                  body.size() > kSmallBody ? *body_limit : 0);
    if (size > kSmallBody && !has_room) {
      has_room = co_await MakeRoom(size);
      if (!has_room) co_return ParseError::buffer_overflow;
    }

    if (!parser_->got_some()) DropEmptyLines(buffer_);
    error_code error = ParseError::need_more;
    if (buffer_.size() > 0) {
      if (stage_ == Stage::kIdle) WaitOnClient(Stage::kTransferring, kPatience);
      const size_t had = body.size();
      // The parser would throw at a trailer of 64 KiB.
      const size_t used =
          parser_->put(asio::buffer(buffer_.data(), kMostHeadBytes + 1), error);
      buffer_.consume(used);
      if (head_only) head_bytes_ += used;
      deadline_ += TimeFor(body.size() - had);
    }
    if (error && error != ParseError::need_more) co_return error;
    // This also bounds the lines around a chunk, which the parser does not.
    if ((head_only ? head_bytes_ : 0) + (error ? buffer_.size() : 0) >
        kMostHeadBytes)
      co_return ParseError::header_limit;
    if (!error) continue;

    const size_t piece = has_room ? kBodyPiece : kHeadPiece;
    const asio::mutable_buffer into =
        buffer_.prepare(std::max(piece, buffer_.capacity() - buffer_.size()));
    if (!Charge()) co_return ParseError::partial_message;
    const size_t received = co_await stream_.Read(into);
    if (received == 0) co_return ParseError::partial_message;
    buffer_.commit(received);
  }
  co_return error_code();
}

Task<Response> Connection::Handle() {
  abandoned_ = {};
  WaitOnHandler();
  commons_.handler(*this);
  while (true) {
    Order order = co_await NextOrder();
    if (auto* response = std::get_if<Response>(&order))
      co_return std::move(*response);

    auto& wanted = std::get<BodyWanted>(order);
    Refusal refusal = co_await ReceiveBody(wanted.limit);
    WaitOnHandler();
    if (refusal.error.ok()) refusal = co_await DecodeBody(wanted.limit);
    if (!refusal.error.ok()) std::string().swap(request_.body);
    FinishBody(refusal, std::move(wanted));
  }
}

Task<Connection::Order> Connection::NextOrder() {
  error_code woken;
  signal_.expires_at(Clock::time_point::max());
  co_await signal_.async_wait(asio::redirect_error(asio::use_awaitable, woken));
  co_return std::exchange(order_, {});
}

Task<Refusal> Connection::DecodeBody(size_t limit) {
  Refusal refusal;
  if (request_.headers.contains("content-encoding")) {
    asio::post(commons_.workers, [this, limit, &refusal] {
      refusal = Decode(request_, limit);
      Give({});
    });
    co_await NextOrder();
  }
  const size_t size = request_.body.size();
  if (!body_share_.Resize(size > kSmallBody ? size : 0)) co_return Busy();
  co_return refusal;
}

Task<bool> Connection::Send(const Response& response, bool keep_alive) {
  std::string().swap(request_.body);
  const std::string_view body = response.body && request_.method != "HEAD"
                                    ? std::string_view(*response.body)
                                    : std::string_view();
  body_share_.Resize(0);
  if (response.if_lost && stream_.HasHungUp()) co_return false;
  WaitOnClient(Stage::kTransferring, kPatience + TimeFor(body.size()));
  // Work that ends late in a drain must still be heard of.
  if (std::optional<Clock::time_point>& closing_at = commons_.closing_at)
    closing_at = std::max(*closing_at, Clock::now() + kLongestLinger);
  // The work is done, so the response goes even if the budget has no room. But
  // then its client must take it quickly.
  if (body.size() > kSmallBody) {
    if (!body_share_.Resize(body.size()))
      deadline_ = Clock::now() + kLongestLinger;
    body_share_.StartWaiting();
  }
  const std::string head = HeadOf(response, keep_alive);
  const bool sent = co_await stream_.Write(head, body);
  body_share_.StopWaiting();
  body_share_.Resize(0);
  co_return sent;
}

Task<bool> Connection::MakeRoom(size_t bytes) {
  const Clock::time_point end = Clock::now() + kPatience / 2;
  while (!body_share_.Resize(bytes)) {
    if (Clock::now() > end) co_return false;
    signal_.expires_after(milliseconds(20));
    co_await signal_.async_wait(asio::use_awaitable);
    deadline_ += milliseconds(20);
  }
  body_share_.StartWaiting();
  co_return true;
}

bool Connection::Charge() {
  const size_t body = parser_ ? parser_->get().body().size() : 0;
  return share_.Resize(commons_.connection_bytes + buffer_.capacity() +
                       2 * head_bytes_ + std::min(body, kSmallBody));
}

void Connection::WaitOnClient(Stage stage, Clock::duration limit) {
  stage_ = stage;
  deadline_ = Clock::now() + limit;
  share_.StartWaiting();
}

void Connection::WaitOnHandler() {
  stage_ = Stage::kHandling;
  share_.StopWaiting();
  body_share_.StopWaiting();
}

void Connection::ReadBody(size_t limit,
                          std::function<void(const Refusal&)> then) {
  BodyWanted wanted{limit, std::move(then)};
  if (parser_->is_done() && !request_.headers.contains("content-encoding"))
    return FinishBody({}, std::move(wanted));
  Give(std::move(wanted));
}

void Connection::FinishBody(const Refusal& refusal, BodyWanted wanted) {
  const size_t size = request_.body.size();
  Compute(size, std::bind_front(
                    std::move(wanted.then),
                    size > wanted.limit ? TooLarge(wanted.limit) : refusal));
}

void Connection::Compute(size_t bytes, std::function<void()> work) {
  if (bytes <= kSmallBody) return work();
  asio::post(commons_.workers, std::move(work));
}

void Connection::Respond(Response response) { Give(std::move(response)); }

void Connection::Give(Order order) {
  asio::post(signal_.get_executor(),
             [this, order = std::move(order)]() mutable {
               order_ = std::move(order);
               signal_.cancel();
             });
}

}  // namespace postern::http
