#!/usr/bin/env bash
# Uses the packages as someone who has no checkout, no variables and, where we can give them up, no
# root's rights.
# usage: package_test.sh BUILD PACKAGES BEHAVIOUR
set -euo pipefail
shopt -s inherit_errexit

tests=$(readlink -f "$(dirname "$0")")
build=$(readlink -f "$1")
packages=$(readlink -f "$2")
# shellcheck source=packaging/build_folder.sh
source "$tests/../../packaging/build_folder.sh"
# shellcheck source=tests/package/checks.sh
source "$tests/checks.sh"
# The user's own tools, not the environment's.
PATH=${PATH#*:}
version=$(setting CMAKE_PROJECT_VERSION)
readonly nobody=65534 skipped=77

scratch=$(mktemp -d /tmp/gantry-package-XXXXXX)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

needs() { type -P "$1" >/dev/null || { echo "skipped: $1 is not installed" && exit $skipped; }; }

# unpack NAME [MEMBER...] sets `tree`, in a folder whose name a shell would split.
unpack() {
  local name=$1-$version members=("${@:2}")
  mkdir "my programs"
  tar -C "my programs" -xzf "$packages/$name.tar.gz" "${members[@]/#/$name/}"
  tree="$scratch/my programs/$name"
}

# as_user [VARIABLE=VALUE...] PROGRAM ARGUMENT...
as_user() {
  local become=()
  if ((EUID == 0)); then
    chown $nobody "$scratch"
    become=(setpriv --reuid="$nobody" --regid="$nobody" --clear-groups)
  fi
  # HOME only keeps the test out of the account's own state folder.
  "${become[@]}" env -i HOME="$scratch" "$@"
}

# Sets `gantry` to a command that has the node `lab`. A shell stands in for the login to it.
add_node() {
  as_user mkdir far
  gantry=(as_user GANTRY_SSH="env -i HOME=$scratch/far sh #" "$tree/bin/gantry")
  "${gantry[@]}" node add lab ssh://lab.invalid
}

HeadlessSegmentsAScanOnANode() {
  unpack gantry-headless
  add_node
  "${gantry[@]}" run "$tree/share/gantry/samples/icbm152.nii.gz" -o out --node lab --device cpu
  check_segmentation out icbm152
  "${gantry[@]}" timeline >timeline.json
  expect_in timeline.json '"node": *"lab"'
  "${gantry[@]}" node remove lab
  if "${gantry[@]}" view --screenshot a.png 2>said; then die "a window in the headless package"; fi
  expect_in said 'has no window'
}

HeadlessRunsAnMpiProgramOnANode() {
  needs mpicc
  unpack gantry-headless
  add_node
  cat >sum.c <<'END'
#include <mpi.h>
#include <stdio.h>
int main(void) {
  int rank, sum;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Reduce(&rank, &sum, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("%d\n", sum);
  return MPI_Finalize();
}
END
  mpicc sum.c -o sum
  expect "$("${gantry[@]}" mpirun -n 5 --node local --node lab -- ./sum)" 10
}

FullSegmentsAScanAndShowsIt() {
  unpack gantry
  add_node
  ln -s "$tree/bin/gantry" gantry
  "${gantry[@]}" doctor
  as_user ./gantry run "$tree/share/gantry/samples/icbm152.nii.gz" -o out --device cpu
  check_segmentation out icbm152
  as_user ./gantry view out --page scans --screenshot scans.png --size 1200x700 2>said
  [[ ! -s said ]] || die "the window said: $(<said)"
  # A PNG's width and height are at byte 16.
  expect "$(od -An -j16 -N8 -tu4 --endian=big scans.png | xargs)" "1200 700"
}

NamesNothingOfTheMachineThatMadeIt() {
  local file
  unpack gantry
  if LC_ALL=C grep -rlF -e "${environment%/*}/" -e "$build/" "$tree"/{bin,lib} --exclude='*.a'; then
    die "those files name the build's folders"
  fi
  expect "$(find "$tree" -xtype l -o -lname '/*' -o ! -type l -perm /022 -o ! -perm -044)" ""
  # What is for MPI programs takes libmpi from them.
  while read -r file; do
    if is_elf "$file"; then ldd "$file"; fi
  done < <(find "$tree"/{bin,lib} -type f ! -name libgantry-recorder.so ! -name 'libmpi_*') >loaded
  expect_in loaded "libQt6Core.* => $tree"
  expect "$(grep -F ' => ' loaded | grep -vF " => $tree/" |
    grep -vE '^\s*lib(c|dl|m|mvec|pthread|resolv|rt|util)\.so' | sort -u)" ""
}

HasTheLicencesOfItsLibraries() {
  local name
  unpack gantry share/doc
  expect_in "$tree/share/doc/gantry/LICENSE" 'Apache License'
  cd "$tree/share/doc/gantry/third-party"
  expect_in qt6-main/ABOUT 'Licence: LGPL'
  for name in qt6-main vtk-base cairo freetype libitk cuda-cudart-static font-ttf-ubuntu nilearn; do
    [[ -d $name ]] || die "$name is not credited"
  done
  for name in *; do
    # FreeType's is under `freetype`, and SQLite is in the public domain.
    [[ $name != @(libfreetype6|libsqlite) ]] || continue
    [[ -n $(find "$name" -type f ! -name ABOUT -size +0) ]] || die "$name has no licence's text"
  done
}

DebPutsItsFilesWhereDebianLooks() {
  local file deb=$packages/gantry_${version}_amd64.deb
  needs dpkg-deb
  expect "$(dpkg-deb --field "$deb" Version)" "$version"
  dpkg-deb --contents "$deb" >contents
  expect "$(grep -v ' root/root ' contents)" ""
  expect_in contents ' ./usr/bin/gantry -> /opt/gantry/bin/gantry$'
  expect_in contents '^-rwxr-xr-x .* ./opt/gantry/bin/gantry-desktop$'
  for file in applications/gantry.desktop icons/hicolor/scalable/apps/gantry.svg man/man1/gantry.1.gz \
    bash-completion/completions/gantry zsh/vendor-completions/_gantry \
    fish/vendor_completions.d/gantry.fish doc/gantry/copyright; do
    expect_in contents "^-rw-r--r-- .* ./usr/share/$file$"
  done
}

# offered WORD... prints what bash offers for the last word.
offered() {
  COMP_WORDS=(gantry "$@") COMP_CWORD=$#
  # As in an interactive shell.
  set +e
  _gantry "$tree/bin/gantry" "${!#}"
  echo "${COMPREPLY[*]}"
}

CompletesCommandsOptionsAndValues() {
  unpack gantry-headless
  # shellcheck source=packaging/completions/gantry.bash
  source "$tree/share/bash-completion/completions/gantry"
  export GANTRY_HOME=$scratch/state
  touch 'my scan.nii'
  expect "$(offered re)" 'retry resume'
  expect "$(offered node d)" 'disable drain'
  expect "$(offered run --po)" '--policy'
  expect "$(offered run --policy b)" 'backfilling batch'
  expect "$(offered run --device = '')" 'auto both cpu gpu'
  expect "$(offered plan --device '')" 'auto cpu gpu'
  expect "$(offered run --workflow st)" 'structural'
  expect "$(offered run --node '')" 'local'
  expect "$(offered run --urgent 'my s')" 'my scan.nii'
  expect "$(offered run -o my)" 'my programs'
  expect "$(offered run --cores '')" ''
  expect "$(offered traffic record -o t -- mkdi)" "$(compgen -c mkdi | xargs)"
  [[ ! -e state ]] || die "completing made a state folder"
}

HasAManualPageWithEveryOption() {
  local command option count=0
  unpack gantry-headless
  gzip -dc "$tree/share/man/man1/gantry.1.gz" | sed 's/\\-/-/g; s/\\f[BIR]//g' >page
  for command in $("$tree/bin/gantry" --help | sed -n '/^SUBCOMMANDS/,$ s/^  \([a-z]\+\) .*/\1/p'); do
    sed -n "/^.SS gantry $command\$/,/^.S[SH]/p" page >section
    expect_in section "^gantry $command"
    for option in $("$tree/bin/gantry" "$command" --help | grep -oP '^(  -\w, +| {10})\K--(?!help)[a-z-]+'); do
      expect_in section "^(-., )?$option( |\$)"
      ((++count))
    done
  done
  ((count > 50)) || die "only $count options were found in the help"
}

TakesAPolicyFromOutsideTheTree() {
  local compiler
  unpack gantry
  compiler=$(type -P c++ || setting CMAKE_CXX_COMPILER)
  # With each archive whole, so that a library which any part of `core` lacks shows here.
  cat >whole.cmake <<'END'
file(GLOB archives "${CMAKE_PREFIX_PATH}/lib/gantry-core/*.a")
link_libraries(-Wl,--whole-archive ${archives} -Wl,--no-whole-archive)
END
  "$environment/bin/cmake" -S "$tree/share/gantry/examples/policy" -B policy -G Ninja \
    -D CMAKE_MAKE_PROGRAM="$environment/bin/ninja" -D CMAKE_CXX_COMPILER="$compiler" \
    -D CMAKE_PREFIX_PATH="$tree" -D CMAKE_PROJECT_INCLUDE="$scratch/whole.cmake"
  "$environment/bin/cmake" --build policy
  # On two cores, C comes last and ends at 2 + 5 s, or comes first and ends with the others.
  cat >three.toml <<'END'
stage = [{name = "A", seconds = 2}, {name = "B", seconds = 3}, {name = "C", seconds = 5}]
node = [{cores = 2}]
END
  expect "$(as_user policy/bin/longest-first three.toml | xargs)" \
    'inter-workflow 7 s longest-first 5 s auto 5 s'
  as_user policy/bin/longest-first reference-volumetric
}

"$3"
