# The console, the portal and the OpenAPI document, where postern-admin looks for them: ../share from
# its own directory.
if(POSTERN_SANITIZE)
  return()
endif()

find_program(NPM npm REQUIRED)
set(pages ${PROJECT_BINARY_DIR}/share/postern/console)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/* openapi/* ../proto/postern/v1/*.proto)

add_custom_command(
  OUTPUT ${pages}/index.html ${pages}/portal.html ${pages}/licenses.txt ${pages}/openapi.json
  # Build trees share node_modules, so whether it is current is not this tree's to remember.
  COMMAND test node_modules/.package-lock.json -nt package-lock.json
    || ${NPM} ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error
  COMMAND ${NPM} run --silent build -- ${pages}
  DEPENDS ${sources} build.js licenses.js package.json package-lock.json tsconfig.json
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Building the console"
  VERBATIM)
add_custom_target(console ALL DEPENDS ${pages}/index.html)

install(DIRECTORY ${pages} DESTINATION share/postern)
