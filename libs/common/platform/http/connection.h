#pragma once

#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <variant>

#include "libs/common/platform/http/budget.h"
#include "libs/common/platform/http/message.h"
#include "libs/common/platform/http/stream.h"
#include "libs/common/platform/http/syntax.h"

namespace postern::http {

// What a server's connections share.
struct Commons {
  const Handler handler;
  // It is null for plain HTTP.
  const std::unique_ptr<asio::ssl::context> tls;
  // What a connection counts for in `connections`, before it holds anything.
  const size_t connection_bytes;
  // This has the connections themselves, with their heads and small bodies.
  Budget connections;
  // This has the large bodies, of requests and of responses.
  Budget bodies;
  asio::thread_pool workers{2};
  // It is set once the server drains: the time at which slow clients are cut.
  std::optional<Clock::time_point> closing_at;
};

// Answers one client's requests, one at a time.
class Connection final : public Exchange {
 public:
  Connection(asio::ip::tcp::socket socket, Commons& commons);

  // Returns when the connection has ended, and no handler has it any more.
  Task<void> Serve();

  // Enforces the time limits, and notices a client that has gone. The server
  // calls it several times a second, so that no operation needs a timer.
  void Watch(Clock::time_point now);

  const Request& request() const override { return request_; }
  void ReadBody(size_t limit,
                std::function<void(const Refusal&)> then) override;
  void Compute(size_t bytes, std::function<void()> work) override;
  std::stop_token abandoned() const override { return abandoned_.get_token(); }
  void Respond(Response response) override;

 private:
  enum class Stage : uint8_t { kIdle, kTransferring, kHandling };

  struct BodyWanted {
    size_t limit = 0;
    std::function<void(const Refusal&)> then;
  };
  // What a handler asks for next. An empty one says that a worker has finished.
  using Order = std::variant<std::monostate, BodyWanted, Response>;

  // Returns whether another request may follow.
  Task<bool> ServeOne();
  Task<Refusal> ReceiveHead();
  Task<Refusal> ReceiveBody(size_t limit);
  // Reads until the parser has the head or, given a limit, the body too.
  Task<boost::system::error_code> Parse(std::optional<size_t> body_limit);
  Task<Refusal> DecodeBody(size_t limit);
  Task<Response> Handle();
  Task<Order> NextOrder();
  Task<bool> Send(const Response& response, bool keep_alive);

  // Waits until `bodies` has room for that much. False if that takes too long.
  Task<bool> MakeRoom(size_t bytes);
  bool Charge();
  void Evict();
  void WaitOnClient(Stage stage, Clock::duration limit);
  void WaitOnHandler();
  void Give(Order order);
  void FinishBody(const Refusal& refusal, BodyWanted wanted);

  Commons& commons_;
  // The handler ends its wait, to say that it has given an order.
  asio::steady_timer signal_;
  Stream stream_;
  Budget::Share share_;
  Budget::Share body_share_;
  Stage stage_ = Stage::kIdle;
  Clock::time_point deadline_;

  boost::beast::flat_buffer buffer_;
  std::optional<Parser> parser_;
  size_t head_bytes_ = 0;
  Request request_;
  std::stop_source abandoned_;
  Order order_;
};

// Starts the counters of cuts at zero, so that the first one shows as an
// increase.
void StartCounters();

}  // namespace postern::http
