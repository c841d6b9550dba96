add_subdirectory(formats)
add_subdirectory(surface)
add_subdirectory(report)
add_subdirectory(demo)

gantry_library(gantry_imaging OMIT geometry.cpp
  LINK gantry_formats gantry_report Eigen3::Eigen hwy::hwy TBB::tbb nlohmann_json::nlohmann_json)

# Of Highway's targets, only AVX-512, AVX2 and the baseline differ for these loops.
set_source_files_properties(backend/cpu_loops.cpp backend/cpu_convolution.cpp PROPERTIES
  COMPILE_DEFINITIONS "HWY_DISABLED_TARGETS=(~(HWY_AVX3|HWY_AVX2|HWY_SSE2|HWY_EMU128|HWY_SCALAR))"
  COMPILE_OPTIONS "-fno-math-errno;-fno-trapping-math")
if(GANTRY_SANITIZE)
  # Its images are in mapped memory, which has no guard zones, and it would take most of the time.
  set_property(SOURCE backend/cpu_convolution.cpp APPEND PROPERTY COMPILE_OPTIONS -O3 -fno-sanitize=all)
endif()
