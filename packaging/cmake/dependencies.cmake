# Every library of packaging/environments/build.txt, as a target.

# Some packages set this late, and the flags would then change when CMake next runs.
set(THREADS_PREFER_PTHREAD_FLAG ON)

find_package(absl CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(CUDAToolkit REQUIRED)
find_package(Eigen3 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(Fontconfig REQUIRED)
find_package(Freetype REQUIRED)
find_package(GTest CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(libdeflate CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(pugixml CONFIG REQUIRED)
find_package(protobuf CONFIG REQUIRED)
find_package(Qt6 CONFIG REQUIRED COMPONENTS DBus Svg Test Widgets)
find_package(rapidcheck CONFIG REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(TBB CONFIG REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus CONFIG REQUIRED)
find_package(VTK CONFIG REQUIRED
  COMPONENTS FiltersCore ImagingCore ImagingGeneral RenderingOpenGL2 RenderingVolumeOpenGL2)
find_package(ZLIB REQUIRED)
find_package(zstd CONFIG REQUIRED)

find_package(PkgConfig REQUIRED)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# cairo.pc asks for the development files of X11, which writing a PDF does not need.
find_library(GANTRY_CAIRO cairo REQUIRED)
add_library(cairo::cairo INTERFACE IMPORTED)
target_include_directories(cairo::cairo INTERFACE "${GANTRY_ENVIRONMENT}/include/cairo")
target_link_libraries(cairo::cairo INTERFACE "${GANTRY_CAIRO}")

# Only the header: the library belongs to the driver, and is loaded at run time.
add_library(nvml::header INTERFACE IMPORTED)
target_include_directories(nvml::header INTERFACE "${GANTRY_FILES}/targets/x86_64-linux/include")
target_link_libraries(nvml::header INTERFACE ${CMAKE_DL_LIBS})

# ITK's own CMake files ask for all of ITK's dependencies, and its GDCM needs only Expat, iconv and zlib.
add_library(gdcm::gdcm INTERFACE IMPORTED)
target_include_directories(gdcm::gdcm INTERFACE "${GANTRY_FILES}/include/ITK-5.4")
target_link_libraries(gdcm::gdcm INTERFACE "${GANTRY_ENVIRONMENT}/lib/libexpat.so.1")
foreach(part MSFF DSED Common)
  target_link_libraries(gdcm::gdcm INTERFACE "${GANTRY_FILES}/lib/libitkgdcm${part}-5.4.so.1")
endforeach()

# CMake's own search settles for the C library's, but the environment's header hides that one.
find_library(GANTRY_ICONV iconv REQUIRED)
add_library(iconv::iconv INTERFACE IMPORTED)
target_link_libraries(iconv::iconv INTERFACE "${GANTRY_ICONV}")
