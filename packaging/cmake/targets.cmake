# Targets take their sources from their folder, so adding a file needs no edit to a list.

include(GoogleTest)

# Sets `result` to the sources in and below this folder, less sub-folders with a CMakeLists.txt.
function(gantry_sources result)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp *.cu)
  file(GLOB others RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */CMakeLists.txt)
  foreach(other IN LISTS others)
    cmake_path(GET other PARENT_PATH folder)
    list(FILTER sources EXCLUDE REGEX "^${folder}/")
  endforeach()
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# gantry_library(NAME [LINK library...] [ADD source...] [OMIT source...])
function(gantry_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LINK;ADD;OMIT")
  gantry_sources(sources)
  list(REMOVE_ITEM sources ${arg_OMIT})
  if(sources OR arg_ADD)
    add_library(${name} STATIC ${sources} ${arg_ADD})
    target_link_libraries(${name} PUBLIC ${arg_LINK})
  else()
    add_library(${name} INTERFACE)
    target_link_libraries(${name} INTERFACE ${arg_LINK})
  endif()
endfunction()

# gantry_executable(NAME [LINK library...] [NEEDS target...]). NEEDS names programs that it runs.
function(gantry_executable name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LINK;NEEDS")
  gantry_sources(sources)
  if(sources)
    add_executable(${name} ${sources})
    target_link_libraries(${name} PRIVATE ${arg_LINK} $<TARGET_NAME_IF_EXISTS:gantry_sanitizer_options>)
    if(arg_NEEDS)
      add_dependencies(${name} ${arg_NEEDS})
    endif()
  endif()
endfunction()

# What `./gantry` builds before it runs a command.
add_custom_target(programs)
# What `./gantry gpu-check` packs with them.
add_custom_target(checks)

# gantry_ship(TARGET [COMPONENT name]) installs a program or a shared library at the place that it
# has in the build folder. The default component, `headless`, is in every package.
function(gantry_ship name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" COMPONENT "")
  if(NOT arg_COMPONENT)
    set(arg_COMPONENT headless)
    add_dependencies(programs ${name})
  elseif(arg_COMPONENT STREQUAL checks)
    add_dependencies(checks ${name})
  endif()
  # Not install(TARGETS), which pads the build's search paths with entries for the current folder.
  set(files $<TARGET_FILE:${name}>)
  get_target_property(type ${name} TYPE)
  if(type STREQUAL SHARED_LIBRARY)
    list(APPEND files $<TARGET_SONAME_FILE:${name}> $<TARGET_LINKER_FILE:${name}>)
  endif()
  install(PROGRAMS ${files} COMPONENT ${arg_COMPONENT}
    DESTINATION "$<PATH:RELATIVE_PATH,$<TARGET_FILE_DIR:${name}>,${PROJECT_BINARY_DIR}>")
endfunction()

# gantry_ship_files(FOLDER FILE...) links files into a folder of the build, like include/gantry, and
# installs them there. What is in resources/ needs no such call.
function(gantry_ship_files folder)
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/${folder}")
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file)
    cmake_path(GET file FILENAME name)
    file(CREATE_LINK "${file}" "${PROJECT_BINARY_DIR}/${folder}/${name}" SYMBOLIC)
    file(REAL_PATH "${file}" file)
    install(FILES "${file}" DESTINATION "${folder}" RENAME "${name}" COMPONENT headless)
  endforeach()
endfunction()

# As gantry_executable, for a program that users get.
function(gantry_program name)
  gantry_executable(${name} ${ARGN})
  if(TARGET ${name})
    gantry_ship(${name})
  endif()
endfunction()

# gantry_test([MAIN library] [LINK library...] [NEEDS target...]) makes test-FOLDER from tests/FOLDER.
function(gantry_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" MAIN "")
  if(NOT arg_MAIN)
    set(arg_MAIN GTest::gmock_main)
  endif()
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  gantry_executable(test-${folder} ${arg_UNPARSED_ARGUMENTS})
  if(TARGET test-${folder})
    target_link_libraries(test-${folder} PRIVATE gantry_test_support ${arg_MAIN})
    # Test code is slow to optimise and gains nothing from it.
    target_compile_options(test-${folder} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
    gtest_discover_tests(test-${folder} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
      PROPERTIES LABELS ${folder} TIMEOUT 900)
  endif()
endfunction()
