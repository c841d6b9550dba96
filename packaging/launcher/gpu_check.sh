# shellcheck shell=bash disable=SC2154
# `./gantry gpu-check`: GPU hosts often have no network and none of our libraries, so the checks
# travel as one archive.

# gpu_check [--pack | SSH ARGUMENTS...]
gpu_check() {
  local pack=$build/gpu-check
  obtain_colin27
  build_targets programs checks
  rm -rf "$pack"
  "$root/packaging/stage.sh" "$build" "$pack" headless checks
  if (($# == 0)); then exec "$pack/check.sh"; fi
  tar -C "$build" -czf "$pack.tar.gz" gpu-check
  if [[ $1 == --pack ]]; then
    echo "$pack.tar.gz"
    say "on the GPU host: tar xf gpu-check.tar.gz && gpu-check/check.sh"
    return
  fi
  # shellcheck disable=SC2016,SC2086 # The host expands the command, and GANTRY_SSH is a command line.
  ${GANTRY_SSH:-ssh} "$@" 'd=$(mktemp -d) && tar -C "$d" -xzf - && "$d/gpu-check/check.sh"
    s=$?; rm -rf "$d"; exit $s' <"$pack.tar.gz"
}
