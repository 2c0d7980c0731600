postern_library(relay GRPC DEPS postern_gateway)
postern_binary(postern-relay postern_relay)
