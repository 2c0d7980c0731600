postern_library(gateway GRPC DEPS postern_http postern_service postern_store)
