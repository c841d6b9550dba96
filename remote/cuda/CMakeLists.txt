include(replacement.cmake)

# For those who start forwarded programs and read their records.
add_library(gantry_cuda_record STATIC record.cpp calls/supported.cpp)
target_link_libraries(gantry_cuda_record PUBLIC gantry_base)

set(GANTRY_CUDA_STUBS "${GANTRY_FILES}/targets/x86_64-linux/lib/stubs" CACHE INTERNAL "")
add_library(gantry_cuda_headers INTERFACE)
target_include_directories(gantry_cuda_headers SYSTEM INTERFACE
  ${CUDAToolkit_INCLUDE_DIRS} "${GANTRY_FILES}/targets/x86_64-linux/include")

add_subdirectory(wire)
add_subdirectory(server)
add_subdirectory(client)
add_subdirectory(blas)
add_subdirectory(fft)
