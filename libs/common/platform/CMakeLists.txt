postern_library(base FLAT DEPS
  absl::statusor absl::strings absl::time absl::random_random protobuf::libprotobuf spdlog::spdlog Threads::Threads)
postern_library(crypto FOLDER crypto DEPS postern_base OpenSSL::Crypto)
postern_library(db FOLDER db DEPS postern_settings OpenSSL::SSL PostgreSQL::PostgreSQL)
postern_library(http FOLDER http DEPS
  postern_json postern_metrics postern_rpc Boost::headers CURL::libcurl PkgConfig::brotli ZLIB::ZLIB)
postern_library(json FOLDER json DEPS postern_base)
postern_library(loop FOLDER loop DEPS postern_base postern_metrics)
postern_library(metrics FOLDER metrics DEPS PkgConfig::prometheus)
postern_library(mysql FOLDER mysql DEPS postern_base CURL::libcurl PkgConfig::mariadb)
postern_library(rpc FOLDER rpc GRPC DEPS postern_settings OpenSSL::SSL)
postern_library(sandbox FOLDER sandbox DEPS postern_base postern_metrics)
postern_library(service FOLDER service GRPC DEPS
  postern_http postern_loop postern_rpc gRPC::grpc++_reflection)
postern_library(settings FOLDER settings DEPS postern_base CLI11::CLI11)
target_compile_definitions(postern_settings PRIVATE POSTERN_VERSION="${PROJECT_VERSION}")
