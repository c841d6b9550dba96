gantry_executable(gantry-bench-window LINK gantry_desktop gantry_test_scans gantry_window_testing
  NEEDS programs gantry-desktop)
target_sources(gantry-bench-window PRIVATE ../formats/fixtures.cpp)
gantry_uses_widgets(gantry-bench-window)
