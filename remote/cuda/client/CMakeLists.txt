find_file(GANTRY_DRIVER_TYPES driver_types.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH REQUIRED)
file(STRINGS "${GANTRY_DRIVER_TYPES}" errors REGEX "^ +cuda(Success|Error[A-Za-z0-9]+) += ")
list(TRANSFORM errors REPLACE "^ +([A-Za-z0-9]+) .*" "GANTRY_ERROR(\\1)")
list(JOIN errors "\n" errors)
file(CONFIGURE OUTPUT error_names.inc CONTENT "@errors@\n" @ONLY)

get_target_property(runtime CUDA::cudart IMPORTED_LOCATION)
gantry_replacement(gantry_cudart NAME cudart VERSION 13 OF "${runtime}"
  REFUSAL 801 # cudaErrorNotSupported
  EXPORT gantry_refuse_call gantry_call_library LINK gantry_cuda_wire)
target_include_directories(gantry_cudart SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_options(gantry_cudart PRIVATE -fno-semantic-interposition
  -Wno-deprecated-declarations) # It has to define those calls too.
