# Everything that must exist before a source file can be parsed.
add_custom_target(generated)

# Declares the library postern_<name> from the sources in FOLDER and below it, less main.cc.
# FLAT leaves out those below it, and GRPC gives it the precompiled gRPC header. APART says that
# each of its folders has a namespace of its own.
function(postern_library name)
  cmake_parse_arguments(arg "APART;GRPC;FLAT" "FOLDER" "DEPS" ${ARGN})
  set(glob GLOB_RECURSE)
  if(arg_FLAT)
    set(glob GLOB)
  endif()
  file(${glob} sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${arg_FOLDER}/*.cc)
  list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
  add_library(postern_${name} STATIC ${sources})
  target_include_directories(postern_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_include_directories(postern_${name} SYSTEM PUBLIC ${PROJECT_BINARY_DIR})
  target_link_libraries(postern_${name} PUBLIC ${arg_DEPS})

  # Most of a file's build time goes to its headers, so each folder is compiled as one.
  set_target_properties(postern_${name} PROPERTIES UNITY_BUILD ${POSTERN_UNITY} UNITY_BUILD_MODE GROUP)
  if(POSTERN_UNITY AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # GCC would take each included source for a header.
    target_compile_options(postern_${name} PRIVATE -Wno-subobject-linkage)
  endif()
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    # A tree that nobody works in gains more from fewer units than from small ones.
    if(arg_APART AND (POSTERN_SANITIZE OR CMAKE_DISABLE_PRECOMPILE_HEADERS))
      set(group all)
    endif()
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()

  if(arg_GRPC)
    target_link_libraries(postern_${name} PUBLIC postern_stubs)
    target_precompile_headers(postern_${name} REUSE_FROM postern_stubs)
  endif()
endfunction()

# Declares a program from the current folder's main.cc and one library.
function(postern_binary name library)
  add_executable(${name} main.cc)
  # With glibc's allocator, a quarter of the dispatcher's time goes to malloc.
  if(NOT POSTERN_SANITIZE AND name MATCHES "^postern-")
    target_link_libraries(${name} PRIVATE PkgConfig::jemalloc)
  endif()
  target_link_libraries(${name} PRIVATE ${library})
endfunction()

# Declares the GoogleTest program <name>_test from the current folder's sources.
function(postern_test name)
  cmake_parse_arguments(arg "" "" "DEPS" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  add_executable(${name}_test ${sources})
  set_target_properties(${name}_test PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(${name}_test PRIVATE ${arg_DEPS} postern_testing)
  target_precompile_headers(${name}_test REUSE_FROM postern_testing)
  add_dependencies(tests ${name}_test)
  add_test(NAME ${name} COMMAND ${name}_test)
  # RapidCheck is seeded, so a failure repeats. Set RC_PARAMS and run the program to explore.
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "RC_PARAMS=seed=1 max_success=500")
endfunction()
