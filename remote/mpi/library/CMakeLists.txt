# The libraries that stand in for Open MPI's. Its headers give their interface, so they are built
# where it is installed.
set(GANTRY_OPEN_MPI /usr/lib/x86_64-linux-gnu/openmpi CACHE PATH "Holds Open MPI's include/ and lib/")
file(GLOB headers CONFIGURE_DEPENDS
  "${GANTRY_OPEN_MPI}/include/mpi.h" "${GANTRY_OPEN_MPI}/include/openmpi/mpiext/*_c.h")
if(NOT headers)
  return()
endif()

function(gantry_mpi_library target name)
  gantry_sources(sources)
  add_library(${target} SHARED ${sources})
  target_include_directories(${target} SYSTEM PRIVATE "${GANTRY_OPEN_MPI}/include")
  # They are loaded into other people's programs, so they need only the C library: no sanitizer's
  # runtime, and no C++ library that could clash with the program's.
  target_compile_options(${target} PRIVATE -fno-sanitize=all -O2 -fno-semantic-interposition)
  target_link_options(${target} PRIVATE -fno-sanitize=all -static-libstdc++ -static-libgcc
    "LINKER:--exclude-libs,ALL,--enable-new-dtags,--no-undefined")
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SUFFIX .so.40 SKIP_BUILD_RPATH ON
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/gantry/mpi")
  gantry_ship(${target})
endfunction()

set(calls "")
foreach(header IN LISTS headers)
  file(READ "${header}" text)
  string(REGEX MATCHALL "OMPI_DECLSPEC +[A-Za-z_]+ +(OMPI_C_)?MPIX?_[A-Za-z0-9_]+ *\\(" found "${text}")
  list(TRANSFORM found REPLACE ".* ([A-Za-z0-9_]+) *\\($" "GANTRY_MPI_CALL(\\1)\n")
  list(APPEND calls ${found})
endforeach()
list(REMOVE_DUPLICATES calls)
list(JOIN calls "" calls)
file(CONFIGURE OUTPUT generated/mpi_calls.inc CONTENT "${calls}")

gantry_mpi_library(gantry-mpi mpi)
# It defines every call again, weakly.
set_source_files_properties(uncovered.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(gantry-mpi SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
target_compile_definitions(gantry-mpi PRIVATE OMPI_SKIP_MPICXX GANTRY_VERSION="${PROJECT_VERSION}")
target_link_options(gantry-mpi PRIVATE
  "LINKER:-Bsymbolic-functions,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(gantry-mpi PROPERTIES LINK_DEPENDS
  "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")

add_subdirectory(bindings)
