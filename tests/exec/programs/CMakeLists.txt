# One CUDA program, linked in the ways that `gantry exec` tells apart.
set(CMAKE_CUDA_ARCHITECTURES 75)
set(CMAKE_CUDA_RUNTIME_LIBRARY None)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test-exec")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test-exec")
# They stand for users' programs, and a sanitizer refuses to come after a preloaded library.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fno-sanitize=all>)
add_link_options(-fno-sanitize=all)

add_library(exec-doubler OBJECT doubler.cu)
add_executable(doubler-shared)
target_link_libraries(doubler-shared PRIVATE exec-doubler CUDA::cudart)
add_executable(doubler-static)
target_link_libraries(doubler-static PRIVATE exec-doubler CUDA::cudart_static)

add_library(doubler-twin MODULE twin.cpp)
target_link_libraries(doubler-twin PRIVATE gantry_stand_in)

# Only its library calls CUDA.
add_library(managed SHARED managed.cpp)
target_link_libraries(managed PRIVATE CUDA::cudart)
add_executable(uses-managed uses_managed.cpp)
target_link_libraries(uses-managed PRIVATE managed)

add_executable(no-kernels no_kernels.cpp)
target_link_libraries(no-kernels PRIVATE CUDA::cudart)

add_custom_target(exec-programs
  DEPENDS doubler-shared doubler-static doubler-twin uses-managed no-kernels)
