gantry_library(gantry_window_testing
  LINK gantry_views_common gantry_engine gantry_test_support Qt6::Test)
gantry_uses_widgets(gantry_window_testing)
# A benchmark has a `main` of its own.
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
