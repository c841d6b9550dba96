# Builds a library that takes the place of one of NVIDIA's in a user's program.

# Sets `result` to the functions that a shared library exports.
function(gantry_exports_of library result)
  execute_process(COMMAND "${CMAKE_NM}" --dynamic --defined-only "${library}"
    OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL " T [A-Za-z0-9_]+" symbols "${symbols}")
  list(TRANSFORM symbols REPLACE "^ T " "")
  set(${result} ${symbols} PARENT_SCOPE)
endfunction()

# gantry_replacement(TARGET NAME n VERSION v OF library REFUSAL status [EXPORT symbol...]
#                    [LINK library...])
# It exports the same functions as the library OF, under the same symbol version, and nothing else
# but EXPORT. Those that this folder's sources do not define give the status REFUSAL.
function(gantry_replacement target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "NAME;VERSION;OF;REFUSAL" "EXPORT;LINK")
  gantry_exports_of("${arg_OF}" symbols)
  string(COMPARE EQUAL ${arg_NAME} cudart is_runtime)
  list(TRANSFORM symbols REPLACE ".+"
    "[[gnu::weak]] int \\0() { gantry_refuse_call(\"\\0\", ${is_runtime})@end@ return ${arg_REFUSAL}@end@ }"
    OUTPUT_VARIABLE refusals)
  list(JOIN refusals "\n" refusals)
  string(REPLACE "@end@" ";" refusals "${refusals}")
  file(CONFIGURE OUTPUT refusals.cpp @ONLY
    CONTENT "extern \"C\" {\nvoid gantry_refuse_call(const char*, bool);\n@refusals@\n}\n")
  list(APPEND symbols ${arg_EXPORT})
  set(file lib${arg_NAME}.so.${arg_VERSION})
  file(CONFIGURE OUTPUT exports.map @ONLY CONTENT "@file@ { global: @symbols@; local: *; };\n")

  gantry_sources(sources)
  add_library(${target} SHARED ${sources} "${CMAKE_CURRENT_BINARY_DIR}/refusals.cpp")
  set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/refusals.cpp" PROPERTIES
    COMPILE_OPTIONS -O0)
  target_link_libraries(${target} PRIVATE gantry_cuda_headers ${arg_LINK})
  # The program has no sanitizer, and may have a C++ library of any age. Threads outlive a dlclose.
  target_compile_options(${target} PRIVATE -fno-sanitize=all)
  target_link_options(${target} PRIVATE -fno-sanitize=all -static-libstdc++ -static-libgcc
    LINKER:-z,defs,-z,nodelete,-Bsymbolic
    "LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map")
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${arg_NAME} SOVERSION ${arg_VERSION}
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/gantry/cuda" BUILD_RPATH "$ORIGIN"
    LINK_DEPENDS "${CMAKE_CURRENT_BINARY_DIR}/exports.map")
  gantry_ship(${target})
endfunction()
