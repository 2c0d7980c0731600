postern_library(admin GRPC DEPS postern_gateway postern_scripts)
postern_binary(postern-admin postern_admin)
