#!/usr/bin/env bash
# Packs a finished build as two tarballs and a .deb, and prints their paths. See docs/install.md.
# usage: package.sh BUILD OUTPUT
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C
umask 022

packaging=$(readlink -f "$(dirname "$0")")
build=$(readlink -f "$1")
output=$(readlink -m "$2")
# shellcheck source=packaging/build_folder.sh
source "$packaging/build_folder.sh"
version=$(setting CMAKE_PROJECT_VERSION)

# On the output's disk, so that a package arrives whole or not at all.
mkdir -p "$output"
scratch=$(mktemp -d "$output/.gantry-XXXXXX")
trap 'rm -rf "$scratch"' EXIT
deb_root=$scratch/root
tree=$deb_root/opt/gantry

publish() { mv "$scratch/$1" "$output/$1" && echo "$output/$1"; }

make_tarball() {
  tar -C "${tree%/*}" --sort=name --owner=0 --group=0 --numeric-owner \
    --transform="s,^gantry,$1,S" -cf "$scratch/$1.tar" gantry
  libdeflate-gzip "$scratch/$1.tar"
  publish "$1.tar.gz"
}

newest_glibc_needed() {
  local file
  while read -r file; do
    if is_elf "$file"; then "$(setting CMAKE_READELF)" --version-info "$file"; fi
  done < <(find "$tree"/{bin,lib} -type f) | sed -n 's/.*Name: GLIBC_\([0-9.]*\) .*/\1/p' | sort -V | tail -n 1
}

# move_to_usr PLACE [NEW PLACE], for what shells, `man` and desktops look for only there.
move_to_usr() {
  local target=$deb_root/usr/share/${2:-$1}
  mkdir -p "${target%/*}"
  mv "$tree/share/$1" "$target"
}

make_deb() {
  local place glibc
  for place in applications bash-completion doc fish icons man; do move_to_usr "$place"; done
  move_to_usr zsh/site-functions zsh/vendor-completions
  rmdir "$tree/share/zsh"
  cp "$deb_root"/usr/share/doc/gantry/{LICENSE,copyright}
  mkdir "$deb_root/usr/bin"
  ln -s /opt/gantry/bin/gantry "$deb_root/usr/bin/gantry"
  glibc=$(newest_glibc_needed)
  GANTRY_VERSION=$version GANTRY_DEB_ROOT=$deb_root GANTRY_GLIBC=$glibc \
    cpack --config "$packaging/cmake/deb.cmake" -B "$scratch" >/dev/null
  publish "gantry_${version}_amd64.deb"
}

say "packing Gantry $version"
"$packaging/stage.sh" "$build" "$tree" headless
make_tarball "gantry-headless-$version"
"$packaging/stage.sh" "$build" "$tree" desktop development
make_tarball "gantry-$version"
make_deb
