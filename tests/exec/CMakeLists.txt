add_subdirectory(programs)
gantry_test(LINK gantry_remote gantry_test_cluster rapidcheck
  NEEDS programs test-driver gantry_stand_in exec-programs)
