#pragma once

#include <functional>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "services/sender/job.h"

namespace postern::sender {

// Gives a bearer token to each job whose endpoint uses OAuth2, and passes the
// others through. A token is fetched by a job of its own, so a token server
// that hangs holds up only the jobs that wait for it. For one thread.
class Tokens {
 public:
  // `send` makes a request and hands its outcome to End, which it may do at
  // once. `finish` gets each job that Begin was given, once.
  Tokens(std::function<void(Job)> send,
         std::function<void(Job&, Outcome)> finish);

  void Begin(Job job);
  void End(Job job, Outcome outcome);

  // Forgets the tokens that have run out. Call it often.
  void Trim();

 private:
  // What is known under one connection's identity.
  struct Grant {
    std::string token;
    Clock::time_point renew_at;
    Clock::time_point ends_at;
    bool fetching = false;
    std::vector<Job> waiting;
    // The last connection whose assertion has been used.
    std::weak_ptr<const Connection> spent;
  };

  static bool CanFetch(const Grant& grant, const Job& job);
  void Fetch(Grant& grant, const Job& cause);
  void OnFetched(const Job& fetch, const Outcome& outcome);
  void SendWith(const std::string& token, Job job);

  const std::function<void(Job)> send_;
  const std::function<void(Job&, Outcome)> finish_;
  std::unordered_map<std::string, Grant> grants_;
  Clock::time_point next_trim_;
};

}  // namespace postern::sender
