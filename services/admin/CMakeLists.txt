postern_library(admin GRPC DEPS postern_service postern_store absl::cleanup)
postern_binary(postern-admin postern_admin)
