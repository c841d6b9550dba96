set(modules VTK::FiltersCore VTK::ImagingGeneral VTK::RenderingOpenGL2 VTK::RenderingVolumeOpenGL2)
gantry_executable(gantry-render LINK gantry_engine gantry_formats ${modules})
gantry_ship(gantry-render COMPONENT desktop)
vtk_module_autoinit(TARGETS gantry-render MODULES ${modules})
