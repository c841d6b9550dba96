add_subdirectory(request)
gantry_library(gantry_desktop OMIT main.cpp
  LINK gantry_host gantry_request gantry_views_review gantry_views_scans gantry_views_timeline
    gantry_views_tuning gantry_views_network gantry_views_lessons)
gantry_uses_widgets(gantry_desktop)

# Not one of `programs`, so that headless commands do not wait for it to be built.
add_executable(gantry-desktop main.cpp)
target_link_libraries(gantry-desktop PRIVATE gantry_desktop)
add_dependencies(gantry-desktop programs)
gantry_uses_widgets(gantry-desktop)
gantry_ship(gantry-desktop COMPONENT desktop)
