gantry_executable(gantry-bench LINK gantry_engine gantry_network gantry_tuning gantry_checker
  gantry_test_scans gantry_chaos gantry_demo gantry_review gantry_host gantry_test_cluster gantry_mpi_plan
  gantry_cost_harness gantry_test_support NEEDS programs)
target_sources(gantry-bench PRIVATE ../formats/fixtures.cpp)
