cmake_minimum_required(VERSION 3.25)
project(Postern VERSION 0.1.0 LANGUAGES C CXX)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

enable_testing()

add_subdirectory(proto)
foreach(part IN ITEMS
    libs/common/platform libs/common/domain libs/common/store libs/common/gateway
    services/relay services/dispatcher services/sender services/sweeper services/admin services/sandbox
    cli console bench)
  add_subdirectory(${part})
endforeach()
add_subdirectory(tests)
include(cmake/Package.cmake)
