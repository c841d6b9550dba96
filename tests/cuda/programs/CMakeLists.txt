# Linked against NVIDIA's own libraries, as a user's program is.
file(GLOB sources CONFIGURE_DEPENDS runtime/*.cu)
add_executable(cuda-runtime-checks ${sources})
set_target_properties(cuda-runtime-checks PROPERTIES CUDA_ARCHITECTURES 75 CUDA_RUNTIME_LIBRARY Shared)
target_compile_options(cuda-runtime-checks PRIVATE -Xcompiler=-O1 -Wno-deprecated-declarations
  --no-compress)
target_link_libraries(cuda-runtime-checks PRIVATE Threads::Threads)

add_executable(cuda-library-checks library_checks.cpp)
target_compile_definitions(cuda-library-checks PRIVATE CUDA_API_PER_THREAD_DEFAULT_STREAM)
target_compile_options(cuda-library-checks PRIVATE -fno-sanitize=all)
target_link_libraries(cuda-library-checks PRIVATE gantry_cuda_headers CUDA::cudart Threads::Threads
  "${GANTRY_CUDA_STUBS}/libcublas.so" "${GANTRY_CUDA_STUBS}/libcufft.so")
# The build environment has only stubs of those two, which cannot be loaded.
set_target_properties(cuda-library-checks PROPERTIES BUILD_RPATH "$ORIGIN/../lib/gantry/cuda")
add_dependencies(cuda-library-checks gantry_cublas gantry_cufft)

foreach(program cuda-runtime-checks cuda-library-checks)
  target_link_options(${program} PRIVATE -fno-sanitize=all)
  gantry_ship(${program} COMPONENT checks)
endforeach()

add_library(cuda-check-twins MODULE twins.cpp)
target_link_libraries(cuda-check-twins PRIVATE gantry_stand_in)
set_target_properties(cuda-check-twins PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/stand-in")
