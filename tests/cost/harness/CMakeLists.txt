gantry_library(gantry_cost_harness LINK gantry_cost gantry_test_forwarded)
add_dependencies(gantry_cost_harness cuda-dynamics cuda-motifs cuda-rates workload-twins)
