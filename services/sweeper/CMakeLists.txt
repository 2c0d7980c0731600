postern_library(sweeper DEPS postern_service postern_store)
postern_binary(postern-sweeper postern_sweeper)
