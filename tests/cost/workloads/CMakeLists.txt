# Later GPUs compile the PTX.
set(examples "${PROJECT_SOURCE_DIR}/resources/examples/cuda")
foreach(source "${examples}/dynamics.cu" "${examples}/motifs.cu" rates.cu)
  cmake_path(GET source STEM name)
  add_executable(cuda-${name} "${source}")
  set_target_properties(cuda-${name} PROPERTIES CUDA_ARCHITECTURES 75 CUDA_RUNTIME_LIBRARY Shared)
  gantry_ship(cuda-${name} COMPONENT checks)
endforeach()

add_library(workload-twins MODULE twins.cpp)
target_link_libraries(workload-twins PRIVATE gantry_stand_in)
set_target_properties(workload-twins PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/stand-in")
