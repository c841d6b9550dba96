gantry_test(LINK gantry_mpi_host rapidcheck)
target_compile_definitions(test-mpi PRIVATE GANTRY_OPEN_MPI="${GANTRY_OPEN_MPI}"
  GANTRY_MPI_CALLS="${PROJECT_SOURCE_DIR}/docs/mpi-calls.md")
if(TARGET gantry-mpi)
  add_subdirectory(programs)
  add_dependencies(test-mpi gantry-mpi gantry-mpi-cxx mpi-test-programs)
endif()
