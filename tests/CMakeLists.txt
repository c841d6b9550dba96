# ASan finds the product's faults without the tests' own code, which then comes from the compiler
# cache. TSan has to see the tests' locks.
if(GANTRY_SANITIZE MATCHES address)
  get_directory_property(options COMPILE_OPTIONS)
  list(REMOVE_ITEM options "${GANTRY_SANITIZER_OPTION}")
  set_directory_properties(PROPERTIES COMPILE_OPTIONS "${options}")
endif()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
  cmake_path(REMOVE_FILENAME folder)
  add_subdirectory("${folder}")
endforeach()
