# The example is built against a package below. This gives clang-tidy its command line.
add_executable(longest-first EXCLUDE_FROM_ALL ../../resources/examples/policy/longest_first.cpp)
target_link_libraries(longest-first PRIVATE gantry_simulate)

if(GANTRY_SANITIZE)
  return()
endif()

set(packages "${CMAKE_CURRENT_BINARY_DIR}/packages")
set(check "${CMAKE_CURRENT_SOURCE_DIR}/package_test.sh")

add_test(NAME Package.IsMade
  COMMAND "${PROJECT_SOURCE_DIR}/packaging/package.sh" "${PROJECT_BINARY_DIR}" "${packages}")
add_test(NAME Package.IsRemoved COMMAND "${CMAKE_COMMAND}" -E rm -rf "${packages}")
set_tests_properties(Package.IsMade PROPERTIES FIXTURES_SETUP packages LABELS package TIMEOUT 900)
set_tests_properties(Package.IsRemoved PROPERTIES FIXTURES_CLEANUP packages LABELS package)

foreach(behaviour
    HeadlessSegmentsAScanOnANode
    HeadlessRunsAnMpiProgramOnANode
    FullSegmentsAScanAndShowsIt
    NamesNothingOfTheMachineThatMadeIt
    HasTheLicencesOfItsLibraries
    DebPutsItsFilesWhereDebianLooks
    CompletesCommandsOptionsAndValues
    HasAManualPageWithEveryOption
    TakesAPolicyFromOutsideTheTree)
  add_test(NAME Package.${behaviour} COMMAND bash "${check}" "${PROJECT_BINARY_DIR}" "${packages}" ${behaviour})
  set_tests_properties(Package.${behaviour} PROPERTIES
    FIXTURES_REQUIRED packages LABELS package SKIP_RETURN_CODE 77 TIMEOUT 900)
endforeach()
