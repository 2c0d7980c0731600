file(GLOB_RECURSE protos CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.proto)

function(generate root proto)
  string(REGEX REPLACE "\\.proto$" "" stem ${CMAKE_CURRENT_BINARY_DIR}/${proto})
  add_custom_command(
    OUTPUT ${stem}.pb.cc ${stem}.pb.h ${stem}.grpc.pb.cc ${stem}.grpc.pb.h
    COMMAND protobuf::protoc -I${root} -I${Protobuf_INCLUDE_DIRS}
            --cpp_out=${CMAKE_CURRENT_BINARY_DIR} --grpc_out=${CMAKE_CURRENT_BINARY_DIR}
            --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin> ${root}/${proto}
    DEPENDS ${root}/${proto} postern/svix/options.proto postern/v1/key.proto)
  set(messages ${messages} ${stem}.pb.cc PARENT_SCOPE)
  set(stubs ${stubs} ${stem}.grpc.pb.cc PARENT_SCOPE)
endfunction()

foreach(proto IN LISTS protos)
  generate(${CMAKE_CURRENT_SOURCE_DIR} ${proto})
endforeach()
# rpc::Router serves the other services, and needs no stubs.
list(FILTER stubs INCLUDE REGEX "/(event|fan_out|lease|message)\\.grpc")

add_custom_target(postern_proto_sources DEPENDS ${messages} ${stubs})
add_dependencies(generated postern_proto_sources)

# Messages and stubs are apart so that code without RPCs need not parse gRPC's headers.
add_library(postern_messages STATIC ${messages})
add_dependencies(postern_messages postern_proto_sources)
set_target_properties(postern_messages PROPERTIES COMPILE_OPTIONS "${POSTERN_PLAIN_OPTIONS}")
target_include_directories(postern_messages SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(postern_messages PUBLIC protobuf::libprotobuf)

add_library(postern_stubs STATIC ${stubs})
target_link_libraries(postern_stubs PUBLIC postern_messages gRPC::grpc++ spdlog::spdlog)
target_precompile_headers(postern_stubs PRIVATE
  <grpcpp/grpcpp.h> <google/protobuf/message.h> <absl/status/statusor.h> <spdlog/spdlog.h>)
set_target_properties(postern_stubs PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 4)
