gantry_sources(sources)
add_library(gantry_stand_in SHARED ${sources})
target_link_libraries(gantry_stand_in PRIVATE gantry_cuda_headers Threads::Threads ${CMAKE_DL_LIBS})
set(folder "${PROJECT_BINARY_DIR}/lib/stand-in")
set_target_properties(gantry_stand_in PROPERTIES OUTPUT_NAME cuda SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY "${folder}")

# One library answers to all three names.
file(MAKE_DIRECTORY "${folder}")
foreach(name libcublas.so.13 libcufft.so.12)
  file(CREATE_LINK libcuda.so.1 "${folder}/${name}" SYMBOLIC)
endforeach()
