gantry_mpi_library(gantry-mpi-cxx mpi_cxx)
target_link_libraries(gantry-mpi-cxx PRIVATE gantry-mpi)
# Without it, Open MPI's header brings in all of iostream.
target_compile_definitions(gantry-mpi-cxx PRIVATE OMPI_IGNORE_CXX_SEEK)
