include(GNUInstallDirs)

# `postern dev` looks for the services in its own directory.
install(TARGETS postern postern-admin postern-dispatcher postern-relay postern-sender postern-sweeper)
# Beside google/protobuf, so that protoc finds them with no further -I.
install(DIRECTORY proto/postern/v1 DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/postern)
set(docs ${CMAKE_INSTALL_DATAROOTDIR}/doc/postern)
install(FILES LICENSE DESTINATION ${docs} RENAME copyright)
install(FILES README.md DESTINATION ${docs})
install(DIRECTORY docs DESTINATION ${docs})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME postern)
set(CPACK_PACKAGE_CONTACT "The Postern authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Transactional outbox and webhook delivery for PostgreSQL")
set(CPACK_PACKAGE_DESCRIPTION
  "Postern turns a row written in a PostgreSQL transaction into signed webhooks.
This package has the five services, their sandbox, the command line and the API's protos.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/package)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS ca-certificates)
# Only `postern dev` needs a server on the same machine.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "postgresql (>= 14)")
include(CPack)
