#include <fmt/format.h>

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "services/sender/brokers/amqp_socket.h"
#include "services/sender/brokers/producer.h"

namespace postern::sender {
namespace {

constexpr amqp_channel_t kChannel = 1;

amqp_bytes_t BytesOf(std::string_view text) {
  return {text.size(), const_cast<char*>(text.data())};
}

std::string_view TextOf(amqp_bytes_t bytes) {
  return {static_cast<const char*>(bytes.bytes), bytes.len};
}

template <typename Method>
const Method& As(const amqp_method_t& method) {
  return *static_cast<const Method*>(method.decoded);
}

Outcome AmqpFailure(std::string_view cause) {
  return Failure(Outcome::UNANSWERED, fmt::format("rabbitmq: {}", cause));
}

// Why the broker has closed the channel or the connection.
std::string ReasonOf(const amqp_method_t& close) {
  if (close.id == AMQP_CHANNEL_CLOSE_METHOD)
    return std::string(TextOf(As<amqp_channel_close_t>(close).reply_text));
  if (close.id != AMQP_CONNECTION_CLOSE_METHOD) return "an unexpected answer";
  const auto& reason = As<amqp_connection_close_t>(close);
  return fmt::format(
      "{}{}", TextOf(reason.reply_text),
      reason.reply_code == AMQP_ACCESS_REFUSED ? kCheckLogin : "");
}

class AmqpProducer final : public Producer {
 public:
  explicit AmqpProducer(Line& line) : line_(line) {}
  ~AmqpProducer() override { Close(); }

  std::optional<Outcome> Publish(Batch& batch) override {
    // A broker says nothing to an idle publisher, unless it is closing.
    amqp_frame_t frame;
    if (state_ != nullptr && Await(frame, {}) != AMQP_STATUS_TIMEOUT) Close();
    if (state_ == nullptr) {
      if (auto failure = Connect()) return failure;
    }
    first_tag_ = last_tag_ + 1;
    confirmed_ = 0;
    // If a write fails, the broker may have said why.
    for (const Job& job : batch.jobs) {
      if (Send(job.request) != AMQP_STATUS_OK) break;
    }
    while (batch.pending > 0) {
      const int status = Await(frame, kLineCheck);
      if (status == AMQP_STATUS_OK) {
        if (auto failure = Receive(frame, batch)) return failure;
      } else if (status != AMQP_STATUS_TIMEOUT || line_.TimeIsUp()) {
        return LibraryFailure(status);
      }
    }
    return std::nullopt;
  }

 private:
  std::optional<Outcome> Connect() {
    state_ = amqp_new_connection();
    last_tag_ = 0;
    // Until it has each reply, the library keeps whatever else the broker
    // sends.
    line_.SetGreeting(true);
    if (auto failure = OpenAmqpSocket(line_, state_)) return failure;
    const std::string& path = line_.url().path;
    const v1::Login& login = line_.connection().login();
    if (auto failure = Check(amqp_login(
            state_, path.empty() ? "/" : path.c_str(), kChannel,
            AMQP_DEFAULT_FRAME_SIZE, /*heartbeat=*/0, AMQP_SASL_METHOD_PLAIN,
            login.username().c_str(), login.password().c_str())))
      return failure;
    amqp_channel_open(state_, kChannel);
    if (auto failure = Check(amqp_get_rpc_reply(state_))) return failure;
    amqp_confirm_select(state_, kChannel);
    line_.SetGreeting(false);
    return Check(amqp_get_rpc_reply(state_));
  }

  void Close() {
    if (state_ == nullptr) return;
    // The broker logs a warning unless it is told. Its reply is not awaited.
    amqp_connection_close_t close{.reply_code = AMQP_REPLY_SUCCESS};
    if (last_tag_ > 0 && amqp_get_sockfd(state_) >= 0)
      amqp_send_method(state_, 0, AMQP_CONNECTION_CLOSE_METHOD, &close);
    amqp_destroy_connection(std::exchange(state_, nullptr));
    line_.Watch(-1);
  }

  int Send(const SignedRequest& request) {
    std::vector<amqp_table_entry_t> headers;
    for (const std::string_view header : request.headers()) {
      const auto [name, value] = SplitHeader(header);
      headers.push_back(
          {BytesOf(name), {AMQP_FIELD_KIND_UTF8, {.bytes = BytesOf(value)}}});
    }
    const amqp_basic_properties_t properties{
        ._flags = AMQP_BASIC_CONTENT_TYPE_FLAG | AMQP_BASIC_HEADERS_FLAG |
                  AMQP_BASIC_DELIVERY_MODE_FLAG | AMQP_BASIC_MESSAGE_ID_FLAG,
        .content_type = BytesOf("application/json"),
        .headers = {static_cast<int>(headers.size()), headers.data()},
        .delivery_mode = AMQP_DELIVERY_PERSISTENT,
        .message_id = BytesOf(request.delivery_id())};
    ++last_tag_;
    return amqp_basic_publish(
        state_, kChannel, BytesOf(line_.connection().via()),
        BytesOf(request.key()), /*mandatory=*/1,
        /*immediate=*/0, &properties, BytesOf(request.body()));
  }

  int Await(amqp_frame_t& frame, std::chrono::microseconds wait) {
    amqp_maybe_release_buffers(state_);
    timeval timeout{.tv_usec = wait.count()};
    return amqp_simple_wait_frame_noblock(state_, &frame, &timeout);
  }

  std::optional<Outcome> Receive(const amqp_frame_t& frame, Batch& batch) {
    if (frame.frame_type == AMQP_FRAME_HEADER &&
        frame.payload.properties.class_id == AMQP_BASIC_CLASS)
      OnReturned(frame, batch);
    if (frame.frame_type != AMQP_FRAME_METHOD) return std::nullopt;
    const amqp_method_t& method = frame.payload.method;
    switch (method.id) {
      case AMQP_BASIC_ACK_METHOD:
        Confirm(As<amqp_basic_ack_t>(method), Acknowledged(), batch);
        return std::nullopt;
      case AMQP_BASIC_NACK_METHOD:
        Confirm(As<amqp_basic_nack_t>(method),
                AmqpFailure("the broker did not accept it, as when a queue is "
                            "full"),
                batch);
        return std::nullopt;
      case AMQP_BASIC_RETURN_METHOD:
        return std::nullopt;
      default:
        return OnClosed(ReasonOf(method), batch);
    }
  }

  // An unroutable message comes back, and is then acknowledged all the same.
  // Its job is settled only then, so that no frame of it is left unread.
  void OnReturned(const amqp_frame_t& header, const Batch& batch) {
    const auto& properties = *static_cast<const amqp_basic_properties_t*>(
        header.payload.properties.decoded);
    if ((properties._flags & AMQP_BASIC_MESSAGE_ID_FLAG) != 0 &&
        returned_.size() < batch.jobs.size())
      returned_.emplace(TextOf(properties.message_id));
  }

  void Confirm(const auto& confirm, const Outcome& outcome, Batch& batch) {
    if (confirm.delivery_tag < first_tag_ || confirm.delivery_tag > last_tag_)
      return;
    const size_t last = confirm.delivery_tag - first_tag_;
    for (size_t i = confirm.multiple ? confirmed_ : last; i <= last; ++i) {
      const SignedRequest& request = batch.jobs[i].request;
      batch.Settle(i, returned_.erase(request.delivery_id()) == 0
                          ? outcome
                          : AmqpFailure(fmt::format(
                                "it is unroutable: no queue takes the routing "
                                "key \"{}\"",
                                request.key())));
    }
    if (confirm.multiple) confirmed_ = last + 1;
  }

  // The broker names a message that is too large only by its size.
  static Outcome OnClosed(const std::string& reason, Batch& batch) {
    const size_t before = batch.pending;
    for (size_t i = 0; i < batch.jobs.size(); ++i) {
      const size_t size = batch.jobs[i].request.body().size();
      if (reason.find(fmt::format("message size {} is larger", size)) !=
          std::string::npos)
        batch.Settle(i, Failure(Outcome::UNFIT, "rabbitmq: " + reason));
    }
    return batch.pending == before
               ? AmqpFailure(reason)
               : Failure(Outcome::RETURNED, "another message was too large");
  }

  std::optional<Outcome> Check(const amqp_rpc_reply_t& reply) const {
    if (reply.reply_type == AMQP_RESPONSE_NORMAL) return std::nullopt;
    return reply.reply_type == AMQP_RESPONSE_SERVER_EXCEPTION
               ? AmqpFailure(ReasonOf(reply.reply))
               : LibraryFailure(reply.library_error);
  }

  Outcome LibraryFailure(int status) const {
    return AmqpFailure(line_.TimeIsUp() ? "no confirmation came in time"
                                        : amqp_error_string2(status));
  }

  Line& line_;
  amqp_connection_state_t state_ = nullptr;
  // The broker numbers a channel's messages from one.
  uint64_t last_tag_ = 0;

  // These describe the current batch.
  uint64_t first_tag_ = 0;
  size_t confirmed_ = 0;
  std::set<std::string> returned_;
};

}  // namespace

std::unique_ptr<Producer> MakeAmqpProducer(Line& line) {
  return std::make_unique<AmqpProducer>(line);
}

}  // namespace postern::sender
