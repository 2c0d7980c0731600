#include "services/sender/exchange.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <optional>
#include <string>
#include <utility>

#include "libs/common/domain/guard/url.h"
#include "libs/common/platform/settings/settings.h"
#include "libs/common/platform/status.h"
#include "services/sender/curl_tls.h"

namespace postern::sender {
namespace {

constexpr long kProxyWantsCredentials = 407;

// Removes `Expect: 100-continue`, which makes a large body wait a second for a
// reply that plain receivers never send.
constexpr const char* kNoExpect = "Expect:";

// Where a proxy's tunnel leads cannot be seen, so it is replaced this often.
constexpr std::chrono::seconds kTunnelLife(60);

bool IsShortage(int error) {
  return error == EMFILE || error == ENFILE || error == ENOBUFS ||
         error == ENOMEM;
}

}  // namespace

Exchange::Exchange(const Egress& egress, const v1::Tls& tls)
    : egress_(egress),
      has_own_trust_(!tls.ca_certificates().empty()),
      caches_(curl_share_init()),
      easy_(curl_easy_init()) {
  // Each exchange has its own DNS cache, so that no request uses the addresses
  // that were pinned for another.
  curl_share_setopt(caches_, CURLSHOPT_SHARE, CURL_LOCK_DATA_DNS);
  // It has its own connection pool too, for the reason given in spares.h.
  curl_share_setopt(caches_, CURLSHOPT_SHARE, CURL_LOCK_DATA_CONNECT);
  // Later releases of libcurl would share TLS sessions among all transfers.
  if (tls.ByteSizeLong() > 0)
    curl_share_setopt(caches_, CURLSHOPT_SHARE, CURL_LOCK_DATA_SSL_SESSION);
  curl_easy_setopt(easy_, CURLOPT_SHARE, caches_);

  curl_easy_setopt(easy_, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(easy_, CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
  curl_easy_setopt(easy_, CURLOPT_USERAGENT,
                   fmt::format("Postern/{}", settings::Version()).c_str());
  curl_easy_setopt(easy_, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(easy_, CURLOPT_NOPROXY, "");  // Overrides $no_proxy.
  curl_easy_setopt(easy_, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);

  SetTls(easy_, egress, tls);

  curl_easy_setopt(easy_, CURLOPT_ERRORBUFFER, error_.data());
  curl_easy_setopt(easy_, CURLOPT_OPENSOCKETFUNCTION, OnOpen);
  curl_easy_setopt(easy_, CURLOPT_OPENSOCKETDATA, this);
  curl_easy_setopt(easy_, CURLOPT_CLOSESOCKETFUNCTION, OnClose);
  curl_easy_setopt(easy_, CURLOPT_CLOSESOCKETDATA, this);
  curl_easy_setopt(easy_, CURLOPT_PREREQFUNCTION, OnConnected);
  curl_easy_setopt(easy_, CURLOPT_PREREQDATA, this);
  curl_easy_setopt(easy_, CURLOPT_HEADERFUNCTION, OnHeader);
  curl_easy_setopt(easy_, CURLOPT_HEADERDATA, this);
  curl_easy_setopt(easy_, CURLOPT_WRITEFUNCTION, OnBody);
  curl_easy_setopt(easy_, CURLOPT_WRITEDATA, this);
  curl_easy_setopt(easy_, CURLOPT_DEBUGFUNCTION, OnTrace);
  curl_easy_setopt(easy_, CURLOPT_DEBUGDATA, this);
}

Exchange::~Exchange() {
  curl_easy_cleanup(easy_);
  curl_share_cleanup(caches_);
}

void Exchange::Prepare(Job& job, const guard::Destination& target, Route route,
                       std::chrono::milliseconds timeout) {
  SignedRequest& request = job.request;
  target_ = &target;
  route_ = std::move(route);
  response_ = Response(job.fetches_token            ? Response::Keep::kAll
                       : request.discard_response() ? Response::Keep::kNothing
                                                    : Response::Keep::kStart);
  refusal_ = absl::OkStatus();
  socket_errno_ = 0;
  proxy_reached_ = false;
  dialer_.Prepare(route_.addresses, timeout);

  curl_easy_setopt(easy_, CURLOPT_URL, target.url.text.c_str());
  curl_easy_setopt(
      easy_, CURLOPT_CUSTOMREQUEST,
      request.method().empty() ? nullptr : request.method().c_str());
  SetHeaders(request);
  curl_easy_setopt(easy_, CURLOPT_POSTFIELDSIZE_LARGE,
                   curl_off_t{std::ssize(request.body())});
  curl_easy_setopt(easy_, CURLOPT_POSTFIELDS, request.body().data());

  // The empty string overrides $https_proxy and its kin.
  const guard::Url* proxy = route_.proxy;
  curl_easy_setopt(easy_, CURLOPT_PROXY, proxy ? proxy->text.c_str() : "");
  curl_easy_setopt(easy_, CURLOPT_PROXYPORT, long{proxy ? proxy->port : 0});
  curl_easy_setopt(easy_, CURLOPT_VERBOSE, long{proxy != nullptr});

  const long timeout_ms = timeout.count();
  curl_easy_setopt(easy_, CURLOPT_TIMEOUT_MS, timeout_ms);
  curl_easy_setopt(easy_, CURLOPT_CONNECTTIMEOUT_MS, timeout_ms);

  // The pinned addresses expire later than the request does, so libcurl never
  // looks the name up itself.
  pin_.data = route_.pin.data();
  curl_easy_setopt(easy_, CURLOPT_RESOLVE,
                   route_.pin.empty() ? nullptr : &pin_);
  curl_easy_setopt(easy_, CURLOPT_DNS_CACHE_TIMEOUT, timeout_ms / 1000 + 5);
}

void Exchange::SetMaxCaCacheAge(std::chrono::seconds age) {
  curl_easy_setopt(easy_, CURLOPT_CA_CACHE_TIMEOUT, long{age.count()});
}

void Exchange::AdvanceConnecting(Clock::time_point now) {
  dialer_.AbandonSilent(now);
  if (!dialer_.TakeMovedOn()) return;
  // After an address fails, libcurl 7.88 leaves the transfer without a socket
  // or a timer that would start the next. Resuming a transfer makes it run.
  curl_easy_pause(easy_, CURLPAUSE_ALL);
  curl_easy_pause(easy_, CURLPAUSE_CONT);
}

bool Exchange::Follows(const Route& route, Clock::time_point now) const {
  if (route.proxy != nullptr && now >= created_at_ + kTunnelLife) return false;
  return !peer_ || std::ranges::count(route.addresses, *peer_) > 0;
}

// Links the request's own strings into a list, where curl_slist_append would
// copy each.
void Exchange::SetHeaders(SignedRequest& request) {
  headers_.clear();
  for (std::string& header : *request.mutable_headers()) {
    // libcurl drops a header without a value, unless it is written `name;`.
    const size_t colon = header.find(':');
    if (colon != std::string::npos && header.find_last_not_of(" \t") == colon) {
      header.resize(colon + 1);
      header.back() = ';';
    }
    headers_.push_back({.data = header.data()});
  }
  headers_.push_back({.data = const_cast<char*>(kNoExpect)});
  for (size_t i = 1; i < headers_.size(); ++i)
    headers_[i - 1].next = &headers_[i];
  curl_easy_setopt(easy_, CURLOPT_HTTPHEADER, headers_.data());
}

Outcome Exchange::Finish(CURLcode code) {
  if (route_.proxy != nullptr) {
    // Inside a tunnel, a 407 is the receiver's own.
    const long proxy_status = target_->url.https
                                  ? Info(CURLINFO_HTTP_CONNECTCODE)
                                  : response_.status();
    if (proxy_status == kProxyWantsCredentials) {
      return Failure(Outcome::RETURNED,
                     "egress_proxy: needs other credentials (407)");
    }
  }
  return answered() ? response_.TakeOutcome() : Explain(code);
}

// Says why there is no answer, and whose fault that is.
Outcome Exchange::Explain(CURLcode code) const {
  if (!refusal_.ok())
    return Failure(Outcome::REFUSED, std::string(Message(refusal_)));
  if (response_.too_long())
    return Failure(Outcome::UNANSWERED, "the response's header is too long");
  if (code == CURLE_OK)
    return Failure(Outcome::UNANSWERED, "the response's header is incomplete");
  if (code == CURLE_COULDNT_CONNECT && IsShortage(socket_errno_)) {
    return Failure(
        Outcome::RETURNED,
        fmt::format("cannot open a socket: {}", std::strerror(socket_errno_)));
  }

  std::string cause = error_[0] ? error_.data() : curl_easy_strerror(code);
  if (code == CURLE_SSL_CACERT_BADFILE && !has_own_trust_)
    return Failure(Outcome::RETURNED, "ca_bundle: " + cause);
  // A failure before the request has reached the proxy is not the receiver's
  // fault.
  if (route_.proxy != nullptr && !proxy_reached_)
    return Failure(Outcome::RETURNED, "egress_proxy: " + cause);
  // When a kept-alive connection turns out to be closed, libcurl tries again on
  // another, except in the middle of a body or after several such.
  if (code == CURLE_SEND_ERROR && Info(CURLINFO_NUM_CONNECTS) == 0)
    return Failure(Outcome::RETURNED, "kept-alive connection: " + cause);
  return Failure(Outcome::UNANSWERED, std::move(cause));
}

long Exchange::Info(CURLINFO what) const {
  long value = 0;
  curl_easy_getinfo(easy_, what, &value);
  return value;
}

// The operator chose the proxy, so the guard does not check its address.
bool Exchange::Permits(const guard::Address& address) {
  if (route_.proxy == nullptr)
    refusal_ = egress_.guard().CheckAddress(*target_, address);
  return refusal_.ok();
}

curl_socket_t Exchange::OnOpen(void* self, curlsocktype /*purpose*/,
                               curl_sockaddr* peer) {
  Exchange& exchange = *static_cast<Exchange*>(self);
  if (!exchange.Permits(guard::Address::Of(peer->addr))) return CURL_SOCKET_BAD;
  const int opened = exchange.dialer_.Open(*peer);
  if (opened < 0) exchange.socket_errno_ = errno;
  return opened;
}

int Exchange::OnClose(void* self, curl_socket_t socket) {
  return static_cast<Exchange*>(self)->dialer_.Close(socket);
}

// Unlike OnOpen, this also runs for a connection that is reused, which another
// endpoint with other rights may have opened.
int Exchange::OnConnected(void* self, char* peer, char* /*local*/,
                          int /*peer_port*/, int /*local_port*/) {
  Exchange& exchange = *static_cast<Exchange*>(self);
  exchange.peer_ = guard::Address::Parse(peer);
  return exchange.peer_ && exchange.Permits(*exchange.peer_)
             ? CURL_PREREQFUNC_OK
             : CURL_PREREQFUNC_ABORT;
}

size_t Exchange::OnHeader(char* line, size_t /*one*/, size_t size, void* self) {
  Exchange& exchange = *static_cast<Exchange*>(self);
  const auto status = static_cast<int>(exchange.Info(CURLINFO_RESPONSE_CODE));
  return exchange.response_.AddHeaderLine(status, {line, size}) ? size : 0;
}

size_t Exchange::OnBody(char* bytes, size_t /*one*/, size_t size, void* self) {
  Response& response = static_cast<Exchange*>(self)->response_;
  return response.AddBody({bytes, size}) ? size : 0;
}

// Only the trace tells a proxy that cannot be reached from one that is still
// waiting for the receiver: both end in the same timeout.
int Exchange::OnTrace(CURL* /*easy*/, curl_infotype type, char* /*data*/,
                      size_t /*size*/, void* self) {
  if (type == CURLINFO_HEADER_OUT)
    static_cast<Exchange*>(self)->proxy_reached_ = true;
  return 0;
}

}  // namespace postern::sender
