set(POSTERN_SANITIZE OFF CACHE STRING "address for ASan and UBSan, or thread for TSan")
option(POSTERN_UNITY "Compile the sources of each folder together" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -fstack-protector-strong)
add_link_options(-Wl,--as-needed -Wl,-z,relro,-z,now)

# Generated code is compiled with these alone, so that ccache has it from the ordinary build.
get_directory_property(POSTERN_PLAIN_OPTIONS COMPILE_OPTIONS)
if(POSTERN_SANITIZE)
  string(REPLACE address address,undefined sanitizers ${POSTERN_SANITIZE})
  # Optimising instrumented code would triple the build time.
  add_compile_options(-O0 -g1 -fsanitize=${sanitizers} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${sanitizers})
endif()
if(POSTERN_SANITIZE STREQUAL thread)
  # GCC warns that TSan does not model the fences in Asio's headers.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
endif()

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env
    CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
    CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
    ${CCACHE})
endif()

find_program(MOLD mold)
if(MOLD)
  add_link_options(-fuse-ld=mold)
endif()
