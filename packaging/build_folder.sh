# shellcheck shell=bash disable=SC2034
# For the scripts that pack the build folder `$build`. They build nothing, and use its own tools.

: "${build:?}"

say() { printf 'gantry: %s\n' "$*" >&2; }
die() { say "$*" && exit 1; }

setting() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"; }

is_elf() {
  local start
  [[ -f $1 ]] && IFS= read -r -n 4 -d '' start <"$1" && [[ $start == $'\x7fELF' ]]
}

environment=$(setting GANTRY_ENVIRONMENT)
strip=$(setting CMAKE_STRIP)
PATH=$environment/bin:$PATH
