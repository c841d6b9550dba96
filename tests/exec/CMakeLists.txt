add_subdirectory(programs)
gantry_test(LINK gantry_remote gantry_test_cluster rapidcheck
  NEEDS gantry gantry-agent test-driver exec-programs)
