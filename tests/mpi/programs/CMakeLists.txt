# Built as a user's are: by Open MPI's wrappers and the system's compilers.
foreach(pair "mpicc;conformance.c" "mpicc;scenarios.c"
    "mpicxx;bindings.cxx;-Wl,--disable-new-dtags,-rpath,${GANTRY_OPEN_MPI}/lib/../..")
  list(POP_FRONT pair compiler source)
  cmake_path(GET source STEM name)
  set(program "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/test-mpi-${name}")
  add_custom_command(OUTPUT "${program}" DEPENDS ${source}
    COMMAND env PATH=/usr/bin:/bin ${compiler} -Wall ${pair} -o "${program}" "${CMAKE_CURRENT_SOURCE_DIR}/${source}")
  list(APPEND programs "${program}")
endforeach()
add_custom_target(mpi-test-programs DEPENDS ${programs})
