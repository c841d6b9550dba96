#!/usr/bin/env bash
# Adds components of a finished build (packaging/cmake/install.cmake) to FOLDER, with the libraries
# that they load and the licences of those. The folder then runs wherever it is put.
# usage: stage.sh BUILD FOLDER COMPONENT...
set -euo pipefail
shopt -s inherit_errexit nullglob
export LC_ALL=C
umask 022

packaging=$(readlink -f "$(dirname "$0")")
build=$(readlink -f "$1")
tree=$(readlink -m "$2")
shift 2
# shellcheck source=packaging/build_folder.sh
source "$packaging/build_folder.sh"
# shellcheck source=packaging/licences.sh
source "$packaging/licences.sh"
files=$(setting GANTRY_FILES)
unset LD_LIBRARY_PATH LD_PRELOAD

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

readonly qt_plugins=(platforms/libq{offscreen,wayland,xcb}.so iconengines/libqsvgicon.so
  imageformats/libqsvg.so platforminputcontexts/lib{compose,ibus}platforminputcontextplugin.so
  platformthemes/libqxdgdesktopportal.so wayland-decoration-client/libbradient.so
  wayland-shell-integration/libxdg-shell.so)

# Some libraries name their environment, to find settings for fonts, keyboards and OpenGL. Slashes
# in its place keep each string's length, and lead to the system's /etc, /var and /usr.
point_at_system() {
  local file=$1 prefix pattern slashes
  for prefix in "$environment" "$files"; do
    grep -qF "$prefix" "$file" || continue
    # shellcheck disable=SC2001 # Each character goes in brackets, so that none is special.
    pattern=$(sed 's/[^^]/[&]/g; s/\^/\\^/g' <<<"$prefix")
    slashes=${prefix//?//}
    sed -i -E "s,$pattern(/etc|/var),$slashes\1,g; s,$pattern,${slashes:3}usr,g" "$file"
  done
}

# add_library FILE PLACE
add_library() {
  [[ ! -e $tree/$2 ]] || return 0
  mkdir -p "$(dirname "$tree/$2")"
  "$strip" --strip-unneeded -o "$tree/$2" "$1"
  chmod 644 "$tree/$2"
  point_at_system "$tree/$2"
  note_third_party "$1"
}

# Adds what these files load from the environments. The rest is the system's: glibc and Open MPI.
add_libraries_of() {
  local name path
  ldd "$@" >"$scratch/loaded"
  ! grep 'not found' "$scratch/loaded" >&2 || die "the build lacks those libraries. Build it again."
  while read -r name _ path; do
    path=${path% (*}
    if [[ $path == "$environment"/* || $path == "$files"/* ]]; then add_library "$path" "lib/$name"; fi
  done <"$scratch/loaded"
}

add_programs() {
  local file built=() installed=()
  while read -r file; do
    if [[ -L $file ]] || ! is_elf "$file"; then continue; fi
    installed+=("$file") built+=("$build/${file#"$tree"/}")
  done < <(cat "$build/install_manifest_$1.txt" && echo)
  ((${#installed[@]} > 0)) || return 0
  add_libraries_of "${built[@]}"
  "$strip" --strip-unneeded "${installed[@]}"
  printf '%s\n' "${installed[@]}" >"$scratch/programs"
  cmake -D TREE="$tree" -D BUILD="$build" -D CACHE="${environment%/*}" -D LIST="$scratch/programs" \
    -P "$packaging/cmake/relocate.cmake" >/dev/null
  for file in "${installed[@]}"; do point_at_system "$file"; done
}

# Other names of a program or a library, which the build has as relative links.
add_links() {
  local link
  while read -r link; do
    if [[ -e $tree/${link%/*}/$(readlink "$build/$link") ]]; then cp -Pf "$build/$link" "$tree/$link"; fi
  done < <(cd "$build" && find . \( -path './bin/*' -o -path './lib/*' \) -type l ! -lname '/*')
}

add_resources() {
  local file
  (cd "$build" && find -L share/gantry -name training -prune -o -type f ! -name '.*' -print0 |
    xargs -0 cp -L --parents --no-preserve=mode -t "$tree")
  for file in "$build"/share/gantry/{fonts/*,fsaverage5/*.gz}; do note_third_party "$file"; done
  mkdir -p "$tree/share/man/man1"
  "$build/bin/gantry" --manual | gzip -9n >"$tree/share/man/man1/gantry.1.gz"
}

add_qt_plugins() {
  local plugin
  for plugin in "${qt_plugins[@]/#/lib/qt6/plugins/}"; do
    add_library "$environment/$plugin" "$plugin"
    add_libraries_of "$environment/$plugin"
  done
}

for component; do
  cmake --install "$build" --prefix "$tree" --component "$component" >/dev/null
  add_programs "$component"
  case $component in
    headless) add_resources ;;
    desktop) add_qt_plugins ;;
  esac
done
add_links
add_licences "$tree/share/doc/gantry/third-party"
