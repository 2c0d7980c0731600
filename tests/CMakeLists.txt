find_package(GTest CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)

# Test programs are built by this target, not by default.
add_custom_target(tests)
set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)

# Tests run for milliseconds and compile for seconds.
add_compile_options(-O0 -pthread)

file(GLOB_RECURSE suites CONFIGURE_DEPENDS
  libs/*/CMakeLists.txt services/*/CMakeLists.txt cli/CMakeLists.txt)
add_subdirectory(support)
add_subdirectory(fuzz)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
