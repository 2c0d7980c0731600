#include "services/sender/brokers/kafka_client.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <netdb.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <map>
#include <utility>
#include <variant>

#include "libs/common/domain/guard/url.h"
#include "libs/common/platform/status.h"

namespace postern::sender {
namespace {

// librdkafka starts a thread for each broker that a cluster advertises, and a
// few of its own.
constexpr int kMostBrokers = 64;
constexpr int kMostThreads = kMostBrokers + 10;

// librdkafka tries again for as long as it is let. This is time enough for it
// to try another address or broker.
constexpr std::chrono::seconds kSecondChance(2);

std::map<std::string, std::string> PropertiesOf(
    const Line& line, const std::string& certificate_file) {
  const Connection& connection = line.connection();
  const auto host = [](std::string* out, const guard::Destination& broker) {
    *out += broker.url.HostAndPort();
  };
  std::map<std::string, std::string> properties{
      {"bootstrap.servers", absl::StrJoin(line.url().hosts, ",", host)},
      {"client.id", "postern"},
      {"acks", "all"},
      // A key goes to the partition that Java's client would choose.
      {"partitioner", "murmur2_random"},
      {"linger.ms", "1"},
      {"socket.nagle.disable", "true"},
      {"message.max.bytes", "2097152"},
      // This holds the metadata of a topic with thousands of partitions.
      {"receive.message.max.bytes", "262144"},
      {"topic.metadata.propagation.max.ms", "1000"},
      {"security.protocol",
       fmt::format("{}{}", connection.has_login() ? "sasl_" : "",
                   line.url().tls() ? "ssl" : "plaintext")},
      {"ssl.endpoint.identification.algorithm", "https"},
      {"ssl.certificate.location", certificate_file},
      {"ssl.key.pem", connection.tls().client_key()},
      {"ssl.ca.pem", connection.tls().ca_certificates()}};
  if (connection.tls().ca_certificates().empty())
    properties["ssl.ca.location"] = line.egress().ca_bundle();
  if (connection.has_login()) {
    const v1::Login& login = connection.login();
    properties["sasl.mechanism"] = absl::StrReplaceAll(
        v1::Login::Mechanism_Name(login.mechanism()), {{"_", "-"}});
    properties["sasl.username"] = login.username();
    properties["sasl.password"] = login.password();
  }
  return properties;
}

Outcome KafkaFailure(std::string_view cause) {
  return Failure(Outcome::UNANSWERED, fmt::format("kafka: {}", cause));
}

}  // namespace

KafkaClient::KafkaClient(Line& line, OnReport on_report)
    : line_(line), on_report_(std::move(on_report)) {
  // librdkafka 2.0 takes intermediate certificates only from a file.
  const std::string& chain = line.connection().tls().client_certificate();
  const int file = memfd_create("certificate", MFD_CLOEXEC);
  const absl::Cleanup closer = [file] { close(file); };
  if (write(file, chain.data(), chain.size()) != std::ssize(chain))
    fatal_ = Failure(Outcome::RETURNED, "kafka: out of files or memory");
  rd_kafka_conf_t* conf =
      Configure(chain.empty() ? "" : fmt::format("/proc/self/fd/{}", file));
  std::array<char, 512> error{};
  if (!fatal_)
    handle_ = rd_kafka_new(RD_KAFKA_PRODUCER, conf, error.data(), error.size());
  if (handle_ != nullptr) return;
  rd_kafka_conf_destroy(conf);
  if (!fatal_) fatal_ = KafkaFailure(error.data());
}

KafkaClient::~KafkaClient() {
  if (handle_ != nullptr) rd_kafka_destroy(handle_);
}

rd_kafka_conf_t* KafkaClient::Configure(const std::string& certificate_file) {
  rd_kafka_conf_t* conf = rd_kafka_conf_new();
  for (const auto& [name, value] : PropertiesOf(line_, certificate_file)) {
    // The library's own message could quote a credential.
    if (!value.empty() && rd_kafka_conf_set(conf, name.c_str(), value.c_str(),
                                            nullptr, 0) != RD_KAFKA_CONF_OK)
      fatal_ = KafkaFailure("the client does not accept its " + name);
  }
  rd_kafka_conf_set_opaque(conf, this);
  rd_kafka_conf_set_log_cb(conf, nullptr);
  rd_kafka_conf_set_error_cb(
      conf, [](rd_kafka_t*, int code, const char* reason, void* self) {
        static_cast<KafkaClient*>(self)->OnError(
            static_cast<rd_kafka_resp_err_t>(code), reason);
      });
  rd_kafka_conf_set_dr_msg_cb(
      conf, [](rd_kafka_t*, const rd_kafka_message_t* record, void* opaque) {
        auto& self = *static_cast<KafkaClient*>(opaque);
        self.on_report_(*record);
        const std::lock_guard lock(self.mutex_);
        self.suspected_.reset();
        self.give_up_at_ = Clock::time_point::max();
      });
  rd_kafka_conf_set_resolve_cb(
      conf, [](const char* host, const char* port, const addrinfo* /*hints*/,
               addrinfo** found, void* self) {
        if (host != nullptr)
          return static_cast<KafkaClient*>(self)->Resolve(host, port, found);
        freeaddrinfo(*found);
        return 0;
      });
  rd_kafka_conf_interceptor_add_on_new(
      conf, "postern",
      [](rd_kafka_t* handle, const rd_kafka_conf_t*, void* threads, char*,
         size_t) {
        const auto count = [](rd_kafka_t*, rd_kafka_thread_type_t, const char*,
                              void* counter) {
          ++*static_cast<std::atomic<int>*>(counter);
          return RD_KAFKA_RESP_ERR_NO_ERROR;
        };
        return rd_kafka_interceptor_add_on_thread_start(handle, "postern",
                                                        count, threads);
      },
      &threads_);
  return conf;
}

bool KafkaClient::IsSound() {
  rd_kafka_poll(handle_, 0);
  const std::lock_guard lock(mutex_);
  suspected_.reset();
  return !fatal_ && give_up_at_ == Clock::time_point::max();
}

std::optional<Outcome> KafkaClient::Poll() {
  if (handle_ != nullptr) rd_kafka_poll(handle_, kLineCheck.count());
  if (threads_ > kMostThreads)
    return KafkaFailure(
        fmt::format("the cluster has more than {} brokers", kMostBrokers));
  if (fatal_) return fatal_;
  const std::lock_guard lock(mutex_);
  if (!line_.TimeIsUp() && Clock::now() < give_up_at_) return std::nullopt;
  return suspected_.value_or(KafkaFailure("no acknowledgement came in time"));
}

void KafkaClient::OnError(rd_kafka_resp_err_t code, const char* reason) {
  if (code == RD_KAFKA_RESP_ERR__AUTHENTICATION) {
    fatal_ = KafkaFailure(fmt::format("{}{}", reason, kCheckLogin));
  } else if (code == RD_KAFKA_RESP_ERR__SSL) {
    fatal_ = KafkaFailure(reason);
  } else {
    Suspect(KafkaFailure(reason), code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN);
  }
}

// Every connection begins here, even one to an address.
int KafkaClient::Resolve(const char* host, const char* port, addrinfo** found) {
  guard::Url advertised{.host = host};
  if (!absl::SimpleAtoi(port, &advertised.port)) return EAI_SERVICE;
  guard::Destination broker = line_.url().hosts.front();
  const absl::StatusOr<guard::Url> url = guard::Url::Parse(
      fmt::format("{}://{}", broker.url.https ? "https" : "http",
                  advertised.HostAndPort()));
  if (!url.ok()) {
    Suspect(KafkaFailure(fmt::format("an advertised broker's address: {}",
                                     Message(url.status()))),
            true);
    return EAI_FAIL;
  }
  broker.url = *url;
  std::variant<Route, Outcome> route = line_.Find(broker);
  if (auto* failure = std::get_if<Outcome>(&route)) {
    Suspect(std::move(*failure), true);
    return EAI_FAIL;
  }

  const addrinfo hints{.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV,
                       .ai_socktype = SOCK_STREAM};
  *found = nullptr;
  addrinfo** end = found;
  for (const guard::Address& address : std::get<Route>(route).addresses) {
    // freeaddrinfo frees the nodes one by one, so lists can be joined.
    if (getaddrinfo(address.ToString().c_str(), port, &hints, end) == 0)
      end = &(*end)->ai_next;
  }
  return *found == nullptr ? EAI_FAIL : 0;
}

// The first fault is kept, since later ones follow from it. Only the guard's
// refusal takes its place.
void KafkaClient::Suspect(Outcome cause, bool stops_all) {
  const std::lock_guard lock(mutex_);
  if (!suspected_ || cause.kind() == Outcome::REFUSED)
    suspected_ = std::move(cause);
  if (stops_all)
    give_up_at_ = std::min(give_up_at_, Clock::now() + kSecondChance);
}

}  // namespace postern::sender
