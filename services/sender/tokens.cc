#include "services/sender/tokens.h"

#include <absl/strings/str_replace.h>

#include <chrono>
#include <utility>
#include <variant>

#include "libs/common/platform/metrics/metrics.h"
#include "services/sender/token_answer.h"

namespace postern::sender {
namespace {

constexpr std::string_view kBearer = "authorization: Bearer ";
constexpr std::chrono::seconds kRenewalRetry(5);
constexpr std::chrono::seconds kTrimInterval(60);

prometheus::Counter& Fetches(bool ok) {
  return metrics::Counter("postern_sender_token_requests_total",
                          "Requests to OAuth2 token servers.",
                          {{"outcome", ok ? "ok" : "failed"}});
}

bool NeedsToken(const Job& job) {
  return job.connection != nullptr && job.connection->has_token_request();
}

// Takes back the header that SendWith added, and returns its token.
std::string TakeToken(SignedRequest& request) {
  std::string token = request.headers().rbegin()->substr(kBearer.size());
  request.mutable_headers()->RemoveLast();
  return token;
}

// A receiver may repeat the headers that it got.
void MaskToken(const std::string& token, Outcome& outcome) {
  for (std::string* text :
       {outcome.mutable_response(), outcome.mutable_response_headers()})
    absl::StrReplaceAll({{token, "[masked]"}}, text);
}

}  // namespace

Tokens::Tokens(std::function<void(Job)> send,
               std::function<void(Job&, Outcome)> finish)
    : send_(std::move(send)), finish_(std::move(finish)) {
  Fetches(true);
  Fetches(false);
}

void Tokens::Begin(Job job) {
  if (!NeedsToken(job)) return send_(std::move(job));
  Grant& grant = grants_[job.connection->identity()];
  const Clock::time_point now = Clock::now();
  const bool fetch = now >= grant.renew_at && CanFetch(grant, job);
  if (now < grant.ends_at) {
    if (fetch) Fetch(grant, job);
    SendWith(grant.token, std::move(job));
  } else if (grant.fetching || fetch) {
    grant.waiting.push_back(std::move(job));
    if (fetch) Fetch(grant, grant.waiting.back());
  } else {
    finish_(job, Failure(Outcome::RETURNED,
                         "oauth2: it needs a new assertion, from a new lease"));
  }
}

void Tokens::End(Job job, Outcome outcome) {
  if (!NeedsToken(job)) return finish_(job, std::move(outcome));
  if (job.fetches_token) {
    // A receiver with a private authority often has a public token server.
    if (job.met_stranger && !job.connection->tls().ca_certificates().empty() &&
        !std::exchange(job.trusts_bundle, true))
      return send_(std::move(job));
    return OnFetched(job, outcome);
  }

  const std::string token = TakeToken(job.request);
  if (outcome.status_code() == 401) {
    Grant& grant = grants_[job.connection->identity()];
    if (grant.token == token) grant.ends_at = grant.renew_at = {};
    const bool can_get_another =
        grant.fetching || CanFetch(grant, job) || Clock::now() < grant.ends_at;
    if (can_get_another && !std::exchange(job.resent, true))
      return Begin(std::move(job));
  }
  MaskToken(token, outcome);
  finish_(job, std::move(outcome));
}

void Tokens::Trim() {
  const Clock::time_point now = Clock::now();
  if (now < next_trim_) return;
  next_trim_ = now + kTrimInterval;
  std::erase_if(grants_, [&](const auto& item) {
    const Grant& grant = item.second;
    return !grant.fetching && grant.ends_at <= now && grant.spent.expired();
  });
}

bool Tokens::CanFetch(const Grant& grant, const Job& job) {
  return !grant.fetching && grant.spent.lock() != job.connection;
}

void Tokens::Fetch(Grant& grant, const Job& cause) {
  grant.fetching = true;
  if (cause.connection->token_request_is_single_use())
    grant.spent = cause.connection;
  send_({.request = cause.connection->token_request(),
         .connection = cause.connection,
         .began = Clock::now(),
         .deadline = cause.deadline,
         .fetches_token = true});
}

void Tokens::OnFetched(const Job& fetch, const Outcome& outcome) {
  Grant& grant = grants_[fetch.connection->identity()];
  grant.fetching = false;
  std::vector<Job> waiting = std::exchange(grant.waiting, {});
  const std::variant<Token, Outcome> answer =
      ReadTokenAnswer(outcome, fetch.connection->token_request_is_single_use());
  const Token* token = std::get_if<Token>(&answer);
  Fetches(token != nullptr).Increment();
  if (token == nullptr) {
    grant.renew_at = std::min(Clock::now() + kRenewalRetry, grant.ends_at);
    for (Job& job : waiting) finish_(job, std::get<Outcome>(answer));
    return;
  }
  grant.token = token->text;
  grant.renew_at = fetch.began + token->life * 8 / 10;
  // The margin is for a request that is on its way when the token ends.
  grant.ends_at = fetch.began + token->life * 95 / 100;
  for (Job& job : waiting) SendWith(token->text, std::move(job));
}

void Tokens::SendWith(const std::string& token, Job job) {
  job.request.add_headers(std::string(kBearer) + token);
  send_(std::move(job));
}

}  // namespace postern::sender
