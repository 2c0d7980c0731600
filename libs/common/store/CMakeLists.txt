postern_library(store APART GRPC DEPS
  postern_access postern_db postern_loop postern_mysql postern_rpc postern_sources postern_tenants)

# Each folder's .sql files become its "sql.h", and "statements.h" lists them all.
file(GLOB statements CONFIGURE_DEPENDS */*.sql)
foreach(statement IN LISTS statements)
  cmake_path(GET statement PARENT_PATH folder)
  cmake_path(GET folder FILENAME owner)
  list(APPEND headers ${owner}/sql.h)
endforeach()
list(REMOVE_DUPLICATES headers)
add_custom_command(OUTPUT statements.h ${headers}
  COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/cmake/embed_sql.py
          ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS ${statements} ${PROJECT_SOURCE_DIR}/cmake/embed_sql.py
  VERBATIM)
add_custom_target(postern_sql DEPENDS statements.h)
add_dependencies(postern_store postern_sql)
add_dependencies(generated postern_sql)
