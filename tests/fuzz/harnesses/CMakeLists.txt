gantry_library(gantry_harnesses ADD "${PROJECT_SOURCE_DIR}/remote/exec/elf.cpp"
  LINK gantry_surface gantry_lessons gantry_network gantry_mpi_plan gantry_cuda_record)
