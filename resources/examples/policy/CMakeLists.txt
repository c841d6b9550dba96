# A project of its own, built against an installed Gantry. See docs/extending.md.
cmake_minimum_required(VERSION 3.24)
project(longest-first LANGUAGES CXX)

find_package(gantry 0.1 REQUIRED)

add_executable(longest-first longest_first.cpp)
target_link_libraries(longest-first PRIVATE gantry::core)

# `core` looks for the shipped workflows and scenarios in ../share/gantry, from the program's folder.
set_target_properties(longest-first PROPERTIES RUNTIME_OUTPUT_DIRECTORY bin)
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share")
file(CREATE_LINK "${gantry_RESOURCES}" "${PROJECT_BINARY_DIR}/share/gantry" SYMBOLIC)
