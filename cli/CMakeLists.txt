postern_library(cli GRPC DEPS postern_http postern_store postern_svix absl::cleanup CLI11::CLI11
  PkgConfig::yaml)
postern_binary(postern postern_cli)
