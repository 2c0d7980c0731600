# A sanitizer needs more of the system than the sandbox is left with.
if(POSTERN_SANITIZE)
  return()
endif()

find_program(NPM npm REQUIRED)
find_library(QUICKJS libquickjs.a PATH_SUFFIXES quickjs REQUIRED)
find_file(QUICKJS_LICENSE copyright PATHS /usr/share/doc/libquickjs NO_DEFAULT_PATH)

set(bundle ${CMAKE_CURRENT_BINARY_DIR}/validate.min.js)
set(scripts ${CMAKE_CURRENT_BINARY_DIR}/scripts.cc)
set(licenses ${CMAKE_CURRENT_BINARY_DIR}/sandbox-licenses.txt)
set(texts ajv fast-deep-equal fast-uri json-schema-traverse)
list(TRANSFORM texts REPLACE ".+" "node_modules/\\0/LICENSE")
if(QUICKJS_LICENSE)
  list(APPEND texts ${QUICKJS_LICENSE})
endif()
add_custom_command(
  OUTPUT ${scripts} ${licenses}
  COMMAND test node_modules/.package-lock.json -nt package-lock.json
    || ${NPM} ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error
  COMMAND ${NPM} run --silent build -- --outfile=${bundle}
  COMMAND ${CMAKE_COMMAND} -DTRANSFORM=transform.js -DVALIDATE=${bundle} -DOUTPUT=${scripts} -P embed.cmake
  # Given several files, tail puts each one's name above it.
  COMMAND tail -n +1 ${texts} > ${licenses}
  DEPENDS embed.cmake package.json package-lock.json transform.js validate.js
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Bundling the sandbox's scripts"
  VERBATIM)

postern_library(evaluator DEPS postern_json postern_sandbox ${QUICKJS} PkgConfig::seccomp)
target_sources(postern_evaluator PRIVATE ${scripts})
# It keeps glibc's allocator, which needs no thread and few system calls.
add_executable(postern-sandbox main.cc)
target_link_libraries(postern-sandbox PRIVATE postern_evaluator)
target_compile_definitions(postern-sandbox PRIVATE POSTERN_VERSION="${PROJECT_VERSION}")

install(TARGETS postern-sandbox)
install(FILES ${licenses} DESTINATION share/doc/postern)
