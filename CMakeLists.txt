cmake_minimum_required(VERSION 4.0)

if(NOT GANTRY_ENVIRONMENT)
  message(FATAL_ERROR "Build with ./gantry build, which installs the locked dependencies.")
endif()

# Machine code for the data-centre and desktop cards from Turing on, and PTX for later ones.
# Cards of compute capability 8.6 and 8.9 run the code for 8.0.
set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90-real 100-real 120 CACHE STRING "CUDA architectures")

project(gantry VERSION 0.1.0 LANGUAGES CXX CUDA)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CUDA_STANDARD 20)
# Static, so that the programs start on a machine without a driver.
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Most of a source's time goes on its headers, so a target's sources are compiled in batches.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)
set(CMAKE_UNITY_BUILD_RELOCATABLE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
# A pack carries its libraries in lib/.
set(CMAKE_BUILD_RPATH "$ORIGIN/../lib")

# With a base folder ccache keys on relative paths, so clones share their results.
find_program(GANTRY_CCACHE ccache REQUIRED)
set(CMAKE_CXX_COMPILER_LAUNCHER "${GANTRY_CCACHE}" "base_dir=${PROJECT_SOURCE_DIR}")
set(CMAKE_CUDA_COMPILER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER})

# There is no -march flag: vector instructions are chosen at run time.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>")
# GCC takes a batched source for a header, whose unnamed namespace would be a fault.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
# A program holds and loads only what it calls.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-ffunction-sections;-fdata-sections>")
add_link_options(LINKER:--as-needed,--gc-sections)
include_directories("${PROJECT_SOURCE_DIR}")

include(packaging/cmake/dependencies.cmake)
include(packaging/cmake/sanitizers.cmake)
include(packaging/cmake/targets.cmake)
include(packaging/cmake/window.cmake)
include(packaging/cmake/layout.cmake)

enable_testing()
add_subdirectory(core)
add_subdirectory(gpu)
add_subdirectory(remote)
add_subdirectory(views)
add_subdirectory(app)
add_subdirectory(tests)
include(packaging/cmake/install.cmake)
