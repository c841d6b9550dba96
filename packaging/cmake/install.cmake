# What `cmake --install` puts in a package, beside what gantry_ship names. packaging/stage.sh then
# adds the libraries and cuts the ties to this machine.
#
#   headless     the command line, its programs and its resources
#   desktop      the window
#   development  `core` as a CMake package
#   checks       what `./gantry gpu-check` carries

include(CMakePackageConfigHelpers)

install(FILES LICENSE README.md CHANGELOG.md DESTINATION share/doc/gantry COMPONENT headless)
install(DIRECTORY docs DESTINATION share/doc/gantry COMPONENT headless)
install(FILES packaging/completions/gantry.bash RENAME gantry
  DESTINATION share/bash-completion/completions COMPONENT headless)
install(FILES packaging/completions/gantry.zsh RENAME _gantry
  DESTINATION share/zsh/site-functions COMPONENT headless)
install(FILES packaging/completions/gantry.fish
  DESTINATION share/fish/vendor_completions.d COMPONENT headless)

install(FILES packaging/gantry.desktop DESTINATION share/applications COMPONENT desktop)
install(FILES resources/icons/gantry.svg
  DESTINATION share/icons/hicolor/scalable/apps COMPONENT desktop)
install(FILES packaging/qt.conf DESTINATION bin COMPONENT desktop)

gantry_ship(gantry-bench COMPONENT checks)
gantry_ship(test-gpu COMPONENT checks)
install(PROGRAMS packaging/gpu/check.sh DESTINATION . COMPONENT checks)

function(gantry_install_archives folder)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type STREQUAL STATIC_LIBRARY)
      install(FILES $<TARGET_FILE:${target}> DESTINATION lib/gantry-core COMPONENT development)
    endif()
  endforeach()
  get_directory_property(folders DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(below IN LISTS folders)
    gantry_install_archives("${below}")
  endforeach()
endfunction()

gantry_install_archives(core)
# fmt's headers go too: core's include them, and they must match the library in lib/.
install(DIRECTORY core "${GANTRY_ENVIRONMENT}/include/fmt" DESTINATION include/gantry-core
  COMPONENT development FILES_MATCHING PATTERN *.h)
write_basic_package_version_file(gantry-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES packaging/cmake/gantry-config.cmake "${PROJECT_BINARY_DIR}/gantry-config-version.cmake"
  DESTINATION lib/cmake/gantry COMPONENT development)
