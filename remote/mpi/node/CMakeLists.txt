gantry_program(gantry-ranks LINK gantry_mpi_wire)
if(TARGET gantry-mpi)
  add_dependencies(gantry-ranks gantry-mpi gantry-mpi-cxx)
endif()
# As for gantry-agent: a login's LD_LIBRARY_PATH must not come before its own libraries.
target_link_options(gantry-ranks PRIVATE LINKER:--disable-new-dtags)
