postern_library(cli GRPC DEPS postern_store absl::cleanup CLI11::CLI11 PkgConfig::httplib)
postern_binary(postern postern_cli)
