#include <absl/cleanup/cleanup.h>
#include <curl/curl.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "services/sender/brokers/producer.h"
#include "services/sender/curl_tls.h"

namespace postern::sender {
namespace {

class SmtpProducer final : public Producer {
 public:
  explicit SmtpProducer(Line& line) : line_(line) {}

  // Mail is rare, so each batch has a connection of its own.
  std::optional<Outcome> Publish(Batch& batch) override {
    std::variant<Route, Outcome> route = line_.Find(line_.url().hosts.front());
    if (const auto* failure = std::get_if<Outcome>(&route)) return *failure;
    const absl::Cleanup let_go = [this] { line_.Watch(-1); };
    const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy(
        curl_easy_init(), curl_easy_cleanup);
    std::string& pinned = std::get<Route>(route).pin;
    curl_slist pin{.data = pinned.data()};
    Configure(easy.get(), pinned.empty() ? nullptr : &pin);

    for (size_t i = 0; i < batch.jobs.size(); ++i) {
      Outcome outcome = Send(easy.get(), batch.jobs[i].request);
      if (outcome.kind() == Outcome::UNANSWERED) return outcome;
      batch.Settle(i, std::move(outcome));
    }
    return std::nullopt;
  }

 private:
  void Configure(CURL* easy, curl_slist* pin) {
    const guard::BrokerUrl& url = line_.url();
    const Connection& connection = line_.connection();
    const std::string& from = connection.via();
    // The path is the name with which libcurl greets the server.
    const std::string server = fmt::format(
        "{}://{}/{}", url.tls() && !url.start_tls ? "smtps" : "smtp",
        url.hosts.front().url.HostAndPort(),
        guard::Escape(from.substr(from.find('@') + 1)));
    curl_easy_setopt(easy, CURLOPT_URL, server.c_str());
    curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "smtp,smtps");
    curl_easy_setopt(easy, CURLOPT_RESOLVE, pin);
    curl_easy_setopt(easy, CURLOPT_DNS_CACHE_TIMEOUT, -1L);
    curl_easy_setopt(easy, CURLOPT_PROXY, "");
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_USE_SSL,
                     long{url.tls() ? CURLUSESSL_ALL : CURLUSESSL_NONE});
    SetTls(easy, line_.egress(), connection.tls());
    if (connection.has_login()) {
      curl_easy_setopt(easy, CURLOPT_USERNAME,
                       connection.login().username().c_str());
      curl_easy_setopt(easy, CURLOPT_PASSWORD,
                       connection.login().password().c_str());
    }
    curl_easy_setopt(easy, CURLOPT_MAIL_FROM, ("<" + from + ">").c_str());
    curl_easy_setopt(easy, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(easy, CURLOPT_READFUNCTION, OnRead);
    curl_easy_setopt(easy, CURLOPT_READDATA, this);
    curl_easy_setopt(easy, CURLOPT_SOCKOPTFUNCTION, OnSocket);
    curl_easy_setopt(easy, CURLOPT_SOCKOPTDATA, &line_);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, error_.data());
  }

  Outcome Send(CURL* easy, const SignedRequest& request) {
    std::string to = "<" + request.key() + ">";
    curl_slist recipients{.data = to.data()};
    unsent_ = request.body();
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(
        line_.deadline() - Clock::now());
    curl_easy_setopt(easy, CURLOPT_MAIL_RCPT, &recipients);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, std::max<long>(left.count(), 1));
    const CURLcode code = curl_easy_perform(easy);
    if (code == CURLE_OK) return Acknowledged();

    const std::string_view cause =
        error_[0] ? error_.data() : curl_easy_strerror(code);
    // Of the refusals of a recipient, these say that there is no such mailbox.
    const bool no_mailbox = cause.starts_with("RCPT failed: 55");
    return Failure(no_mailbox ? Outcome::UNFIT : Outcome::UNANSWERED,
                   fmt::format("smtp: {}{}", cause,
                               code == CURLE_LOGIN_DENIED ? kCheckLogin : ""));
  }

  static size_t OnRead(char* buffer, size_t /*one*/, size_t size, void* self) {
    std::string_view& unsent = static_cast<SmtpProducer*>(self)->unsent_;
    const size_t copied = unsent.copy(buffer, size);
    unsent.remove_prefix(copied);
    return copied;
  }

  static int OnSocket(void* line, curl_socket_t socket,
                      curlsocktype /*purpose*/) {
    static_cast<Line*>(line)->Watch(socket);
    return CURL_SOCKOPT_OK;
  }

  Line& line_;
  std::string_view unsent_;
  std::array<char, CURL_ERROR_SIZE> error_{};
};

}  // namespace

std::unique_ptr<Producer> MakeSmtpProducer(Line& line) {
  return std::make_unique<SmtpProducer>(line);
}

}  // namespace postern::sender
