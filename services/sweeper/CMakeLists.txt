postern_library(sweeper GRPC DEPS postern_service postern_store)
postern_binary(postern-sweeper postern_sweeper)
