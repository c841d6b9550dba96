gantry_library(gantry_cuda_wire LINK gantry_cuda_headers "${GANTRY_FILES}/lib/libssl.a"
  "${GANTRY_FILES}/lib/libcrypto.a" Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(gantry_cuda_wire SYSTEM PRIVATE "${GANTRY_ENVIRONMENT}/include")
set_target_properties(gantry_cuda_wire PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(gantry_cuda_wire PRIVATE -fno-sanitize=all)
