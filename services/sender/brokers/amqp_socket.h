#pragma once

// Later releases of rabbitmq-c have their headers in a folder, and warn of the
// others.
#if __has_include(<rabbitmq-c/amqp.h>)
#include <rabbitmq-c/amqp.h>
#include <rabbitmq-c/framing.h>
#include <rabbitmq-c/ssl_socket.h>
#include <rabbitmq-c/tcp_socket.h>
#else
#include <amqp.h>
#include <amqp_framing.h>
#include <amqp_ssl_socket.h>
#include <amqp_tcp_socket.h>
#endif

#include <optional>

#include "services/sender/brokers/line.h"
#include "services/sender/job.h"

namespace postern::sender {

// Gives `state` a socket to an address that the guard permits, with TLS if the
// line's URL asks for it, and has the line watch it. Returns the failure, if
// any.
std::optional<Outcome> OpenAmqpSocket(Line& line,
                                      amqp_connection_state_t state);

}  // namespace postern::sender
