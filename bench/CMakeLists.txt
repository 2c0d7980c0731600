postern_binary(emit-load postern_rpc)
target_precompile_headers(emit-load REUSE_FROM postern_stubs)
set_target_properties(emit-load PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(delay-link delay/main.cc)
set_target_properties(delay-link PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
