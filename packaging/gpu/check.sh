#!/usr/bin/env bash
# Runs every GPU test and benchmark. It sits at the top of the pack that `./gantry gpu-check` makes,
# and needs only an NVIDIA driver, with compute-sanitizer on the PATH.
# usage: check.sh [--programs DIR] [STEP...]
# DIR has outside CUDA programs (docs/remote-gpu-cost.md). A STEP is the start of steps' names.
set -uo pipefail
programs=
if [[ ${1:-} == --programs ]]; then
  programs=$(realpath -e -- "${2:?--programs needs a folder}") || exit 2
  shift 2
fi
wanted=("${@:-}")
cd "$(dirname "$0")" || exit 1
export GANTRY_REQUIRE_GPU=1 PATH=$PATH:/usr/local/cuda/bin

failed=() steps=0
# step NAME COMMAND...
step() {
  local start
  for start in "${wanted[@]}"; do
    [[ $1 == "$start"* ]] || continue
    echo "== $1"
    steps=$((steps + 1))
    "${@:2}" || failed+=("$1")
    return
  done
}

# A client that sees no GPU runs the sample cohort through an agent that does. The host may have
# no sshd, so a shell stands in for ssh, and `#` drops ssh's arguments.
through_agent() (
  scratch=$(mktemp -d) || exit
  trap 'bin/gantry node remove far; rm -rf "$scratch"' EXIT
  devices=${CUDA_VISIBLE_DEVICES+CUDA_VISIBLE_DEVICES=$CUDA_VISIBLE_DEVICES}
  export GANTRY_HOME=$scratch/home CUDA_VISIBLE_DEVICES=''
  export GANTRY_SSH="env -u CUDA_VISIBLE_DEVICES $devices sh #"
  bin/gantry node add far "ssh://far?folder=$scratch/agent" &&
    bin/gantry demo -o "$scratch/results" --node far --device gpu &&
    bin/gantry timeline | grep '"node":"far"' | grep -c '"gpu":[0-9]'
)

step doctor bin/gantry doctor
step tests bin/test-gpu
step benchmark bin/gantry-bench gpu
step structural bin/gantry-bench structural-gpu
step policies bin/gantry-bench policies
step agent through_agent
step cuda-tests bin/test-cuda --gtest_filter='-Server.*'
step cuda-rates bin/gantry-bench cuda-rates
mkdir -p study
step cuda-workloads bin/gantry-bench cuda-workloads study
if [[ -n $programs ]]; then step cuda-programs bin/gantry-bench cuda-programs "$programs"; fi
sanitize() {
  step "compute-sanitizer $1" compute-sanitizer --tool "$1" --error-exitcode 1 \
    bin/test-gpu --gtest_filter="$2"
}
sanitize memcheck 'Cuda.Convolves*:Cuda.LabelsAPhantom:Cuda.MeasuresACortex*'
sanitize initcheck 'Cuda.Convolves*:Cuda.LabelsAPhantom:Cuda.MeasuresACortex*'
sanitize synccheck 'Cuda.Convolves*:Cuda.LabelsAPhantom'
# Only the convolution uses shared memory.
sanitize racecheck 'Cuda.Convolves*'

if ((${#failed[@]})); then
  printf 'FAILED: %s\n' "${failed[@]}"
  exit 1
fi
if ((steps == 0)); then
  echo "No step's name starts with ${wanted[*]}. The step cuda-programs needs --programs DIR." >&2
  exit 2
fi
[[ -n $programs ]] || echo "No outside CUDA programs were compared: that needs --programs DIR."
echo "All $steps GPU checks that were run have passed."
