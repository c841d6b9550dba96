gantry_test(LINK gantry_mpi_coordinator gantry_network gantry_test_cluster rapidcheck
  NEEDS gantry gantry-agent gantry-ranks)
