# scripts/fuzz builds the targets with clang. This only tells clang-tidy how to read them.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(postern_fuzz OBJECT EXCLUDE_FROM_ALL ${sources})
target_link_libraries(postern_fuzz PRIVATE postern_audit postern_guard postern_settings)
