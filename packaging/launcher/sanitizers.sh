# shellcheck shell=bash disable=SC2154
# Builds that look for faults. Each has a preset, and a folder of that name in the build folder.

# fuzz [NAME|all] [SECONDS] [LIBFUZZER OPTION...]
fuzz() {
  local names=${1:-all} seconds=${2:-600} name corpus
  build=$build/fuzz
  GANTRY_PRESET=fuzz build_targets gantry-fuzz
  if [[ $names == all ]]; then names=$("$build/bin/gantry-fuzz"); fi
  # The sanitizers know a symbolizer by its name.
  ln -sf "$(environment build)/bin/x86_64-conda-linux-gnu-addr2line" "$build/addr2line"
  for name in $names; do
    corpus=$build/corpus/$name
    say "fuzzing $name for $seconds s; an input that fails is saved as $corpus-*"
    # The first is for protobuf, as in packaging/cmake/sanitizers.cmake.
    ASAN_OPTIONS=detect_container_overflow=0:external_symbolizer_path="'$build/addr2line'" \
      UBSAN_OPTIONS=print_stacktrace=1 "$build/bin/gantry-fuzz" "--$name" "$corpus" \
      -max_total_time="$seconds" -timeout=20 -artifact_prefix="$corpus-" -print_final_stats=1 \
      -entropic_scale_per_exec_time=1 "${@:3}"
  done
}

# sanitize address|thread [FOLDER...]
sanitize() {
  local kind=${1:-} folders=("${@:2}") list reports status=0
  [[ $kind == address || $kind == thread ]] || die "give address or thread after sanitize"
  if ((${#folders[@]} == 0)) && [[ $kind == thread ]]; then
    folders=(run cli survival remote ssh exec mpi mpirun)
  elif ((${#folders[@]} == 0)); then
    for list in "$root"/tests/*/CMakeLists.txt; do
      if grep -q '^gantry_test(' "$list"; then folders+=("$(basename "${list%/*}")"); fi
    done
  fi
  build=$build-$kind
  obtain_test_packages
  GANTRY_PRESET=$kind build_targets "${folders[@]/#/test-}"
  reports=$build/reports
  rm -rf "$reports" && mkdir "$reports"
  "$(environment build)/bin/ctest" --test-dir "$build" --output-on-failure --no-tests=error \
    -L "^($(IFS='|' && echo "${folders[*]}"))\$" || status=$?
  # gantry-dicom caps its own memory, and ASan ends a program where `new` would throw.
  if grep -r SUMMARY "$reports" | grep -v 'gantry-dicom.*out-of-memory' >&2; then
    die "the sanitizer wrote the reports above"
  fi
  return "$status"
}
