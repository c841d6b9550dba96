gantry_library(gantry_mpi_host LINK gantry_remote)
# Of all that gantry_remote links, it needs little, and a node should start fast.
target_link_options(gantry_mpi_host INTERFACE LINKER:--as-needed)
