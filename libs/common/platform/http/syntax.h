#pragma once

#include <absl/status/status.h>

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <string>

#include "libs/common/platform/http/message.h"

// Converts between HTTP's syntax and what a handler sees.

namespace postern::http {

using Parser =
    boost::beast::http::request_parser<boost::beast::http::string_body>;

// This covers the request line and the headers.
inline constexpr size_t kMostHeadBytes = 32 << 10;

Refusal HeadTooLarge();

// Moves the head that `parser` has read into `request`.
Refusal TakeHead(Parser& parser, Request& request);

// The status line and the headers.
std::string HeadOf(const Response& response, bool keep_alive);

}  // namespace postern::http
