# The MPI recorder is built for the system's Open MPI, where there is one. It is loaded into other
# people's programs, so it brings its own C++ library and leaves their search for libraries alone.
set(GANTRY_OPEN_MPI /usr/lib/x86_64-linux-gnu/openmpi CACHE PATH "Holds Open MPI's include/ and lib/")
file(GLOB mpi_header CONFIGURE_DEPENDS "${GANTRY_OPEN_MPI}/include/mpi.h")
if(mpi_header)
  gantry_sources(sources)
  add_library(gantry-recorder MODULE ${sources})
  target_include_directories(gantry-recorder SYSTEM PRIVATE "${GANTRY_OPEN_MPI}/include")
  target_compile_definitions(gantry-recorder PRIVATE OMPI_SKIP_MPICXX)
  target_link_libraries(gantry-recorder PRIVATE "${GANTRY_OPEN_MPI}/lib/libmpi.so" ${CMAKE_DL_LIBS})
  target_link_options(gantry-recorder PRIVATE -static-libstdc++ -static-libgcc
    "LINKER:--exclude-libs,ALL,--enable-new-dtags")
  set_target_properties(gantry-recorder PROPERTIES CXX_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
  gantry_ship(gantry-recorder)
endif()
