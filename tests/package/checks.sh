# shellcheck shell=bash
# What package_test.sh and debian.sh both expect. Each of them has a `die`.

expect() { [[ $1 == "$2" ]] || die "expected '$2', got '$1'"; }
expect_in() { grep -qE -- "$2" "$1" || die "$1 has no line like '$2'"; }

# check_segmentation OUTPUT ID
check_segmentation() {
  local file volume
  for file in mri/aseg.mgz stats/aseg.stats report.pdf; do
    [[ -s $1/$2/$file ]] || die "$1/$2/$file is missing"
  done
  volume=$(awk '$5 == "Left-Hippocampus" { print int($4) }' "$1/$2/stats/aseg.stats")
  # Cubic millimetres: an adult's, with room for the templates' large heads.
  ((volume > 3000 && volume < 6500)) || die "the left hippocampus has '$volume' mm3"
}
