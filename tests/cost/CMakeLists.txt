add_subdirectory(harness)
add_subdirectory(workloads)
gantry_test(LINK gantry_cost_harness gantry_cuda_record rapidcheck NEEDS gantry)
target_sources(test-cost PRIVATE ../cli/shell.cpp)
