# shellcheck shell=bash
# What comes from the operating system's packages rather than from conda-forge.

: "${root:?}" "${cache:?}" # The launcher sets these.

# Returns non-zero if the packages cannot be had, or the user does not want them.
install_system_packages() {
  local answer as_root=()
  command -v apt-get >/dev/null || return 1
  if ((EUID != 0)); then
    command -v sudo >/dev/null && [[ -t 0 && -t 2 ]] || return 1
    read -r -p "gantry: install $* with 'sudo apt-get'? [y/N] " answer
    [[ $answer == [yY]* ]] || return 1
    as_root=(sudo)
  fi
  say "installing $*"
  "${as_root[@]}" apt-get update -qq >&2 &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -qq --yes --no-install-recommends "$@" >&2
}

# Tests that lack one of these programs skip, and say so.
obtain_test_packages() {
  local missing=()
  command -v pdftotext >/dev/null || missing+=(poppler-utils)
  command -v ssh >/dev/null || missing+=(openssh-client)
  [[ -x /usr/sbin/sshd ]] || missing+=(openssh-server)
  [[ -d /usr/lib/python3/dist-packages/nibabel ]] || missing+=(python3-nibabel)
  [[ -x /usr/sbin/slurmctld ]] || missing+=(slurmctld slurmd slurm-client munge)
  command -v ss >/dev/null || missing+=(iproute2)
  command -v xz >/dev/null || missing+=(xz-utils)
  command -v dcmcjpeg >/dev/null || missing+=(dcmtk)
  command -v gdcmconv >/dev/null || missing+=(libgdcm-tools)
  [[ -e /usr/share/i18n/locales/de_DE ]] || missing+=(locales)
  command -v zip >/dev/null || missing+=(zip)
  command -v Xvfb >/dev/null || missing+=(xvfb)
  [[ -e /usr/include/otf2 ]] || missing+=(libotf2-trace-dev)
  [[ -e /usr/include/x86_64-linux-gnu/openmpi ]] || missing+=(libopenmpi-dev)
  command -v gfortran >/dev/null || missing+=(gfortran)
  command -v lmp >/dev/null || missing+=(lammps)
  # Mesa draws the 3D view where there is no GPU.
  local libraries
  libraries=$(PATH=$PATH:/sbin ldconfig -p 2>/dev/null) || true
  [[ $libraries == *libGLX_mesa* && $libraries == *libEGL_mesa* ]] ||
    missing+=(libglx-mesa0 libegl-mesa0 libgl1-mesa-dri)
  ((${#missing[@]} == 0)) || install_system_packages "${missing[@]}" ||
    say "some tests will be skipped without these system packages: ${missing[*]}"
}

# obtain_for_traffic ARGUMENT... Installs what this call of `traffic`, `bench` or `package` needs.
obtain_for_traffic() {
  local package missing=() wanted=()
  case " $* " in
    " traffic record "*) wanted=(libopenmpi-dev) ;;
    " traffic "*.otf2\ *) wanted=(libotf2-trace-dev) ;;
    " package ") wanted=(libopenmpi-dev libotf2-trace-dev) ;;
    " simgrid "*) wanted=(libsimgrid-dev g++) ;;
    " traffic-study "*) wanted=(libopenmpi-dev libotf2-trace-dev lammps hpcc) ;;
  esac
  for package in "${wanted[@]}"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) && install_system_packages "${missing[@]}" || return 0
  # The build takes in what it finds, so it is out of date now.
  rm -f "${build:?}/.programs" "$build/.gantry-desktop"
}

# Unpacks mricron-data in the current folder. Neither step needs root: where the system's package
# lists are missing or stale, private ones are used.
unpack_mricron_data() {
  local private=(-o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD/cache")
  local download=(-qq -o APT::Sandbox::User="$(id -un)")
  mkdir -p lists/partial cache
  apt-get "${download[@]}" download mricron-data 2>/dev/null || {
    apt-get "${download[@]}" "${private[@]}" update &&
      apt-get "${download[@]}" "${private[@]}" download mricron-data
  } || return 1
  dpkg-deb --extract mricron-data_*.deb .
}

fetch_colin27() {
  local samples=$1 scratch=$1/unpacking
  [[ ! -e $samples/colin27.nii.gz ]] || return 0
  say "fetching the Colin27 sample scan from the mricron-data package (once)"
  rm -rf "$scratch"
  mkdir -p "$scratch"
  if (cd "$scratch" && unpack_mricron_data >&2 </dev/null); then
    cat "$root/packaging/notices/mni.txt" "$scratch/usr/share/doc/mricron-data/copyright" \
      >"$samples/colin27-notice.txt"
    mv "$scratch/usr/share/mricron/templates/ch2.nii.gz" "$samples/colin27.nii.gz"
  else
    say "mricron-data could not be fetched, so the ICBM152 brain is the only sample scan"
  fi
  rm -rf "$scratch"
}

# The build links to this folder whether or not the scan has arrived.
obtain_colin27() {
  if [[ ! -e $cache/samples/colin27.nii.gz ]] && command -v apt-get >/dev/null; then
    locked "$cache" fetch_colin27 "$cache/samples"
  fi
}
