#include <fmt/format.h>
#include <librdkafka/rdkafka.h>

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "services/sender/brokers/kafka_client.h"
#include "services/sender/brokers/producer.h"

namespace postern::sender {
namespace {

bool IsTooLarge(rd_kafka_resp_err_t code) {
  return code == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE ||
         code == RD_KAFKA_RESP_ERR_RECORD_LIST_TOO_LARGE;
}

Outcome OutcomeOf(rd_kafka_resp_err_t code) {
  if (code == RD_KAFKA_RESP_ERR_NO_ERROR) return Acknowledged();
  Outcome outcome =
      Failure(IsTooLarge(code) ? Outcome::UNFIT : Outcome::UNANSWERED,
              fmt::format("kafka: {}", rd_kafka_err2str(code)));
  outcome.set_throttled(code == RD_KAFKA_RESP_ERR_THROTTLING_QUOTA_EXCEEDED);
  return outcome;
}

class KafkaProducer final : public Producer {
 public:
  explicit KafkaProducer(Line& line) : line_(line) {}

  std::optional<Outcome> Publish(Batch& batch) override {
    // A fault that a client met while it was idle says nothing of now.
    if (client_ != nullptr && !client_->IsSound()) client_.reset();
    if (client_ == nullptr) {
      client_ = std::make_unique<KafkaClient>(
          line_,
          [this](const rd_kafka_message_t& record) { OnReport(record); });
    }
    batch_ = &batch;
    alone_ = batch.jobs.size() == 1;
    for (Job& job : batch.jobs) Produce(job);
    if (auto failure = AwaitReports()) return failure;

    // The broker's limit is on the records that go together, so each of these
    // may yet fit alone.
    alone_ = true;
    for (Job* job : std::exchange(too_large_together_, {})) {
      Produce(*job);
      if (auto failure = AwaitReports()) return failure;
    }
    return std::nullopt;
  }

 private:
  void Produce(Job& job) {
    ++unreported_;
    if (client_->handle() == nullptr) return;
    SignedRequest& request = job.request;
    rd_kafka_headers_t* headers = rd_kafka_headers_new(request.headers_size());
    for (const std::string_view header : request.headers()) {
      const auto [name, value] = SplitHeader(header);
      rd_kafka_header_add(headers, std::string(name).c_str(), -1, value.data(),
                          std::ssize(value));
    }
    std::string& key = *request.mutable_key();
    std::string& body = *request.mutable_body();
    const std::array<rd_kafka_vu_t, 6> fields{{
        {RD_KAFKA_VTYPE_TOPIC, {.cstr = line_.url().path.c_str()}},
        {RD_KAFKA_VTYPE_KEY,
         {.mem = {key.empty() ? nullptr : key.data(), key.size()}}},
        {RD_KAFKA_VTYPE_VALUE, {.mem = {body.data(), body.size()}}},
        {RD_KAFKA_VTYPE_MSGFLAGS, {.i = RD_KAFKA_MSG_F_COPY}},
        {RD_KAFKA_VTYPE_OPAQUE, {.ptr = &job}},
        {RD_KAFKA_VTYPE_HEADERS, {.headers = headers}},
    }};
    rd_kafka_error_t* error =
        rd_kafka_produceva(client_->handle(), fields.data(), fields.size());
    if (error == nullptr) return;
    rd_kafka_headers_destroy(headers);
    Report(job, rd_kafka_error_code(error));
    rd_kafka_error_destroy(error);
  }

  void OnReport(const rd_kafka_message_t& record) {
    Report(*static_cast<Job*>(record._private), record.err);
  }

  void Report(Job& job, rd_kafka_resp_err_t code) {
    --unreported_;
    if (IsTooLarge(code) && !alone_) return too_large_together_.push_back(&job);
    batch_->Settle(&job - batch_->jobs.data(), OutcomeOf(code));
  }

  std::optional<Outcome> AwaitReports() {
    while (unreported_ > 0) {
      std::optional<Outcome> failure = client_->Poll();
      if (failure && unreported_ > 0) return failure;
    }
    return std::nullopt;
  }

  Line& line_;
  // These describe the current batch.
  Batch* batch_ = nullptr;
  bool alone_ = false;
  size_t unreported_ = 0;
  std::vector<Job*> too_large_together_;

  std::unique_ptr<KafkaClient> client_;
};

}  // namespace

std::unique_ptr<Producer> MakeKafkaProducer(Line& line) {
  return std::make_unique<KafkaProducer>(line);
}

}  // namespace postern::sender
