# cmake -D TREE=FOLDER -D BUILD=FOLDER -D CACHE=FOLDER -D LIST=FILE -P relocate.cmake
#
# Makes each program or library of TREE that LIST names search relative to itself, where it searched
# the build folder or an environment. conda-forge's compiler adds its own folder to every search
# path, and CMake's INSTALL_RPATH would leave that one in.

file(STRINGS "${LIST}" files ENCODING UTF-8)
foreach(file IN LISTS files)
  set(rpath "")
  set(runpath "")
  file(READ_ELF "${file}" RPATH rpath RUNPATH runpath)
  cmake_path(GET file PARENT_PATH origin)
  set(entries "")
  foreach(entry IN LISTS rpath runpath)
    cmake_path(IS_PREFIX BUILD "${entry}" is_built)
    cmake_path(IS_PREFIX CACHE "${entry}" is_cached)
    if(is_built OR is_cached)
      set(place lib)
      if(is_built)
        cmake_path(RELATIVE_PATH entry BASE_DIRECTORY "${BUILD}" OUTPUT_VARIABLE place)
      endif()
      file(RELATIVE_PATH entry "${origin}" "${TREE}/${place}")
      set(entry "$ORIGIN/${entry}")
    endif()
    list(APPEND entries ${entry})
  endforeach()
  list(REMOVE_DUPLICATES entries)
  list(JOIN entries ":" entries)
  if(entries)
    file(RPATH_SET FILE "${file}" NEW_RPATH "${entries}")
  endif()
endforeach()
