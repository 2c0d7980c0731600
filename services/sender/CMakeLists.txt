# The sender faces the internet, so it links nothing that reaches the database or a signing key.
postern_library(sender GRPC DEPS
  postern_crypto postern_guard postern_service absl::cleanup OpenSSL::SSL PkgConfig::rabbitmq PkgConfig::rdkafka)
postern_binary(postern-sender postern_sender)
