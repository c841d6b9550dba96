add_subdirectory(driver)
add_subdirectory(forwarding)
add_subdirectory(programs)

gantry_test(LINK gantry_test_forwarded gantry_cuda_server rapidcheck
  NEEDS cuda-runtime-checks cuda-library-checks cuda-check-twins)
gantry_ship(test-cuda COMPONENT checks)
get_target_property(runtime CUDA::cudart IMPORTED_LOCATION)
target_compile_definitions(test-cuda PRIVATE GANTRY_SOURCE="${PROJECT_SOURCE_DIR}"
  GANTRY_REAL_RUNTIME="${runtime}" GANTRY_REAL_STUBS="${GANTRY_CUDA_STUBS}")
