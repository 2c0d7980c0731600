#include "services/sender/multi.h"

#include <spdlog/spdlog.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cstdint>
#include <cstring>

namespace postern::sender {
namespace {

constexpr int kEventsPerPoll = 256;

int ToCurl(uint32_t events) {
  return (events & (EPOLLIN | EPOLLHUP) ? CURL_CSELECT_IN : 0) |
         (events & EPOLLOUT ? CURL_CSELECT_OUT : 0) |
         // A receiver may answer and then reset: the answer can still be read.
         (events & EPOLLERR ? CURL_CSELECT_IN | CURL_CSELECT_OUT : 0);
}

uint32_t ToEpoll(int what) {
  return (what & CURL_POLL_IN ? EPOLLIN : 0U) |
         (what & CURL_POLL_OUT ? EPOLLOUT : 0U);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Multi>> Multi::Create() {
  curl_global_init(CURL_GLOBAL_DEFAULT);
  std::unique_ptr<Multi> self(new Multi);
  epoll_event wakeup{.events = EPOLLIN, .data = {.fd = self->wakeup_}};
  if (self->multi_ == nullptr ||
      epoll_ctl(self->epoll_, EPOLL_CTL_ADD, self->wakeup_, &wakeup) != 0) {
    return absl::ResourceExhaustedError(
        "cannot start the event loop: out of file descriptors or memory");
  }
  curl_multi_setopt(self->multi_, CURLMOPT_SOCKETFUNCTION, OnSocket);
  curl_multi_setopt(self->multi_, CURLMOPT_SOCKETDATA, self.get());
  curl_multi_setopt(self->multi_, CURLMOPT_TIMERFUNCTION, OnTimer);
  curl_multi_setopt(self->multi_, CURLMOPT_TIMERDATA, self.get());
  // The limit applies to each Exchange, since each has its own connection pool.
  curl_multi_setopt(self->multi_, CURLMOPT_MAXCONNECTS, 1L);
  curl_multi_setopt(self->multi_, CURLMOPT_PIPELINING, CURLPIPE_NOTHING);
  return self;
}

Multi::Multi()
    : epoll_(epoll_create1(EPOLL_CLOEXEC)),
      wakeup_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)),
      multi_(curl_multi_init()) {}

Multi::~Multi() {
  curl_multi_cleanup(multi_);
  close(wakeup_);
  close(epoll_);
}

void Multi::Add(CURL* easy) { curl_multi_add_handle(multi_, easy); }

void Multi::Remove(CURL* easy) { curl_multi_remove_handle(multi_, easy); }

void Multi::Poll(Clock::time_point deadline) {
  const auto wait = std::chrono::ceil<std::chrono::milliseconds>(
      std::max(std::min(deadline, timer_) - Clock::now(), Clock::duration()));
  std::array<epoll_event, kEventsPerPoll> events;
  const int ready = epoll_wait(epoll_, events.data(), kEventsPerPoll,
                               static_cast<int>(wait.count()));
  int running = 0;
  for (int i = 0; i < ready; ++i) {
    if (const int socket = events[i].data.fd; socket == wakeup_) {
      eventfd_t wakes = 0;
      eventfd_read(wakeup_, &wakes);
    } else {
      curl_multi_socket_action(multi_, socket, ToCurl(events[i].events),
                               &running);
    }
  }
  if (timer_ <= Clock::now()) {
    timer_ = Clock::time_point::max();
    curl_multi_socket_action(multi_, CURL_SOCKET_TIMEOUT, 0, &running);
  }
}

std::optional<Multi::Ended> Multi::TakeEnded() {
  int left = 0;
  const CURLMsg* message = curl_multi_info_read(multi_, &left);
  if (message == nullptr) return std::nullopt;
  const Ended ended{message->easy_handle, message->data.result};
  Remove(ended.easy);
  return ended;
}

void Multi::Wake() const { eventfd_write(wakeup_, 1); }

int Multi::OnSocket(CURL* /*easy*/, curl_socket_t socket, int what, void* self,
                    void* watched) {
  const Multi& multi = *static_cast<Multi*>(self);
  epoll_event event{.events = ToEpoll(what), .data = {.fd = socket}};
  if (what == CURL_POLL_REMOVE) {
    epoll_ctl(multi.epoll_, EPOLL_CTL_DEL, socket, nullptr);
  } else if (epoll_ctl(multi.epoll_, watched ? EPOLL_CTL_MOD : EPOLL_CTL_ADD,
                       socket, &event) == 0) {
    curl_multi_assign(multi.multi_, socket, self);
  } else {
    // The error is only logged, and this request will time out. Returning it to
    // libcurl would abort all the other transfers.
    spdlog::error("cannot watch a socket: {}", std::strerror(errno));
  }
  return 0;
}

int Multi::OnTimer(CURLM* /*multi*/, long timeout_ms, void* self) {
  static_cast<Multi*>(self)->timer_ =
      timeout_ms < 0 ? Clock::time_point::max()
                     : Clock::now() + std::chrono::milliseconds(timeout_ms);
  return 0;
}

}  // namespace postern::sender
