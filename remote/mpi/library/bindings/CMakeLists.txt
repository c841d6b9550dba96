gantry_mpi_library(gantry-mpi-cxx mpi_cxx)
target_link_libraries(gantry-mpi-cxx PRIVATE gantry-mpi)
