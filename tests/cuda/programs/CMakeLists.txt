# Linked against NVIDIA's own libraries, as a user's program is, and with no path to them.
add_executable(cuda-runtime-checks runtime_checks.cu)
set_target_properties(cuda-runtime-checks PROPERTIES CUDA_ARCHITECTURES 75 CUDA_RUNTIME_LIBRARY Shared)
target_compile_options(cuda-runtime-checks PRIVATE -Xcompiler=-O1 -Wno-deprecated-declarations
  --no-compress)
target_link_libraries(cuda-runtime-checks PRIVATE Threads::Threads)

add_executable(cuda-library-checks library_checks.cpp)
target_compile_definitions(cuda-library-checks PRIVATE CUDA_API_PER_THREAD_DEFAULT_STREAM)
target_link_libraries(cuda-library-checks PRIVATE gantry_cuda_headers CUDA::cudart
  "${GANTRY_CUDA_STUBS}/libcublas.so" "${GANTRY_CUDA_STUBS}/libcufft.so")

set_target_properties(cuda-runtime-checks cuda-library-checks PROPERTIES SKIP_BUILD_RPATH ON)

add_library(cuda-check-twins MODULE twins.cpp)
target_link_libraries(cuda-check-twins PRIVATE gantry_stand_in)
set_target_properties(cuda-check-twins PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/stand-in")
