#pragma once

#include <string>
#include <variant>

#include "services/sender/job.h"

namespace postern::sender {

struct Token {
  std::string text;
  Clock::duration life;
};

// Reads what came of a token request (RFC 6749, section 5). A failure is the
// outcome of each job that waited for it. It quotes nothing but the server's
// error code, since the rest may repeat a credential.
std::variant<Token, Outcome> ReadTokenAnswer(const Outcome& answer,
                                             bool sent_assertion);

}  // namespace postern::sender
