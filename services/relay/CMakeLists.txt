postern_library(relay GRPC DEPS postern_service postern_store)
postern_binary(postern-relay postern_relay)
