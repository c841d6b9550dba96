# cpack's settings for the .deb. packaging/package.sh gives the rest in the environment.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME gantry)
set(CPACK_PACKAGE_VERSION "$ENV{GANTRY_VERSION}")
set(CPACK_PACKAGE_FILE_NAME "gantry_${CPACK_PACKAGE_VERSION}_amd64")
set(CPACK_INSTALLED_DIRECTORIES "$ENV{GANTRY_DEB_ROOT};.")
set(CPACK_PACKAGING_INSTALL_PREFIX /)

set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "workbench that segments brain MRI scans")
set(CPACK_PACKAGE_DESCRIPTION "\
Gantry turns T1-weighted brain MRI scans into segmentations, volumes, cortical
surfaces and reports. It packs the stages of many scans on to the CPUs and GPUs
of this machine, of workstations by SSH and of Slurm clusters.

It is for research, and is not a medical device.")
set(CPACK_DEBIAN_PACKAGE_MAINTAINER "The Gantry project")
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE amd64)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)

# The libraries are in the package, and read the system's settings for fonts and keyboards.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= $ENV{GANTRY_GLIBC}), fontconfig-config, libx11-data, xkb-data")
# OpenGL for the 3D view, and ssh for nodes.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libegl-mesa0, libgl1-mesa-dri, libglx-mesa0, openssh-client")
# For `gantry traffic`.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libopen-trace-format2-10, openmpi-bin")
