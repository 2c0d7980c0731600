#pragma once

#include <librdkafka/rdkafka.h>

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "services/sender/brokers/line.h"
#include "services/sender/job.h"

struct addrinfo;

namespace postern::sender {

// A librdkafka producer that connects only where the guard permits, whichever
// brokers the cluster advertises. For one thread.
class KafkaClient {
 public:
  using OnReport = std::function<void(const rd_kafka_message_t&)>;

  // Poll calls `on_report` for each record that is acknowledged or has failed.
  KafkaClient(Line& line, OnReport on_report);
  ~KafkaClient();

  // Null if it could not be made, and then Poll says why.
  rd_kafka_t* handle() const { return handle_; }

  // Whether it has met no fault that stops all of its work. Ask between
  // batches.
  bool IsSound();

  // Waits briefly for reports. Returns an outcome if no more will come in time.
  std::optional<Outcome> Poll();

 private:
  rd_kafka_conf_t* Configure(const std::string& certificate_file);
  void OnError(rd_kafka_resp_err_t code, const char* reason);
  int Resolve(const char* host, const char* port, addrinfo** found);
  // Notes a fault that may pass, such as one broker that cannot be reached.
  void Suspect(Outcome cause, bool stops_all);

  Line& line_;
  const OnReport on_report_;
  std::atomic<int> threads_ = 0;
  std::optional<Outcome> fatal_;

  // librdkafka's own threads use these too.
  std::mutex mutex_;
  std::optional<Outcome> suspected_;
  Clock::time_point give_up_at_ = Clock::time_point::max();

  rd_kafka_t* handle_ = nullptr;
};

}  // namespace postern::sender
