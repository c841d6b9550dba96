# Gives the build folder the layout of an installation, bin/ and share/gantry/, out of links.

set(share "${PROJECT_BINARY_DIR}/share/gantry")
file(MAKE_DIRECTORY "${share}/fonts" "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" "${GANTRY_SAMPLES}")

file(GLOB resources CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/resources" resources/*)
foreach(resource IN LISTS resources)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/resources/${resource}" "${share}/${resource}" SYMBOLIC)
endforeach()

foreach(font Ubuntu-R Ubuntu-M DejaVuSans)
  file(CREATE_LINK "${GANTRY_ENVIRONMENT}/fonts/${font}.ttf" "${share}/fonts/${font}.ttf" SYMBOLIC)
endforeach()

# The launcher adds Colin27 to this folder where it can be had. Installers put a Python package
# at different depths when there is no Python.
file(GLOB_RECURSE icbm152 "${GANTRY_FILES}/mni_icbm152_t1_tal_nlin_sym_09a_converted.nii.gz")
file(COPY_FILE "${icbm152}" "${GANTRY_SAMPLES}/icbm152.nii.gz" ONLY_IF_DIFFERENT)
configure_file(packaging/notices/mni.txt "${GANTRY_SAMPLES}/icbm152-notice.txt" COPYONLY)
file(CREATE_LINK "${GANTRY_SAMPLES}" "${share}/samples" SYMBOLIC)

# The average brain that spherical maps are aligned to.
file(MAKE_DIRECTORY "${share}/fsaverage5")
cmake_path(GET icbm152 PARENT_PATH nilearn_data)
foreach(measure sphere white sulc curv)
  foreach(file ${measure}_left.gii.gz ${measure}_right.gii.gz)
    file(CREATE_LINK "${nilearn_data}/fsaverage5/${file}" "${share}/fsaverage5/${file}" SYMBOLIC)
  endforeach()
endforeach()
configure_file(packaging/notices/fsaverage.txt "${share}/fsaverage5/notice.txt" COPYONLY)
