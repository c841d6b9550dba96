# find_package(gantry) gives the target gantry::core, and the folder gantry_RESOURCES.
# See docs/extending.md.

if(CMAKE_VERSION VERSION_LESS 3.24)
  set(gantry_FOUND FALSE)
  set(gantry_NOT_FOUND_MESSAGE "Gantry's package needs CMake 3.24 or later.")
  return()
endif()

get_filename_component(gantry_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." REALPATH)
set(gantry_RESOURCES "${gantry_PREFIX}/share/gantry")

function(gantry_import_core)
  file(GLOB archives "${gantry_PREFIX}/lib/gantry-core/*.a")
  list(JOIN archives "," archives)
  # The package's own copies, the C++ library's included: the system's may be too old for `core`.
  set(libraries "")
  foreach(name cairo deflate fmt fontconfig freetype hwy iconv pugixml sqlite3 tbb tomlplusplus xxhash z
      absl_strings stdc++ gcc_s)
    file(GLOB library "${gantry_PREFIX}/lib/lib${name}.so*")
    list(APPEND libraries ${library})
  endforeach()

  add_library(gantry::core INTERFACE IMPORTED)
  target_compile_features(gantry::core INTERFACE cxx_std_20)
  target_compile_definitions(gantry::core INTERFACE FMT_SHARED)
  target_include_directories(gantry::core INTERFACE "${gantry_PREFIX}/include/gantry-core")
  target_link_options(gantry::core INTERFACE -pthread LINKER:--as-needed)
  target_link_libraries(gantry::core INTERFACE
    "$<LINK_GROUP:RESCAN,${archives}>" ${libraries} ${CMAKE_DL_LIBS})
endfunction()

if(NOT TARGET gantry::core)
  gantry_import_core()
endif()
