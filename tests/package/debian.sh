#!/usr/bin/env bash
# Installs the .deb in a new, minimal Debian. There an ordinary user with no variables segments a
# scan, does so again on a node behind sshd, and opens the window under Xvfb, of which OUTPUT gets
# pictures. It needs root, debootstrap and a Debian mirror, and takes some minutes.
# usage: debian.sh DEB OUTPUT [SUITE [MIRROR]]
set -euo pipefail
shopt -s inherit_errexit

die() { echo "debian.sh: $*" >&2 && exit 1; }
(($# >= 2 && EUID == 0)) || die "usage, as root: debian.sh DEB OUTPUT [SUITE [MIRROR]]"
# Mounts and processes then end with this script, however it ends.
if (($$ != 1)); then exec unshare --mount --pid --fork --kill-child --mount-proc bash "$0" "$@"; fi

# shellcheck source=tests/package/checks.sh
source "$(dirname "$0")/checks.sh"
mkdir -p "$2"
output=$(readlink -f "$2")
system=$(mktemp -d "$output/root-XXXXXX")
trap 'umount -Rlq "$system" || true; rm -rf --one-file-system "$system"' EXIT
chmod 755 "$system"
readonly user=1000 scan=/opt/gantry/share/gantry/samples/icbm152.nii.gz

as_root() { chroot "$system" env -i PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive "$@"; }
as_user() { chroot --userspec=$user:$user "$system" env -i -C /home/user "$@"; }
install() { as_root apt-get install -qq --yes "$@" >>"$output/apt.log"; }

make_system() {
  debootstrap --variant=minbase "${1:-bookworm}" "$system" "${@:2}" >"$output/apt.log"
  mount --bind "$system" "$system"
  mount -t proc proc "$system/proc"
  mount --rbind /dev "$system/dev"
  mount -t sysfs -o ro sysfs "$system/sys"
  cp /etc/hosts "$system/etc"
  # Packages start no servers.
  printf '#!/bin/sh\nexit 101\n' >"$system/usr/sbin/policy-rc.d"
  chmod +x "$system/usr/sbin/policy-rc.d"
  as_root useradd --create-home --uid $user --password '*' user
}

segments_a_scan() {
  as_user gantry doctor
  as_user gantry run $scan -o results
  check_segmentation "$system/home/user/results" icbm152
}

segments_on_a_node() {
  install --no-install-recommends openssh-server
  as_user ssh-keygen -q -t ed25519 -N '' -f /home/user/.ssh/id_ed25519
  as_user cp .ssh/id_ed25519.pub .ssh/authorized_keys
  # ssh starts an sshd for each login, so no port is opened.
  as_user tee .ssh/config >/dev/null <<'END'
StrictHostKeyChecking accept-new
ProxyCommand /usr/sbin/sshd -i -f /dev/null -h /home/user/.ssh/id_ed25519
END
  as_user gantry node add lab ssh://localhost
  as_user gantry run $scan -o far --node lab
  check_segmentation "$system/home/user/far" icbm152
  as_user gantry node remove lab
}

opens_the_window() {
  local on_display=(as_user DISPLAY=:0) window
  install --no-install-recommends xvfb xdotool x11-apps netpbm
  # With no abstract socket, the display's number is this root's own.
  as_user Xvfb :0 -screen 0 1400x900x24 -nolisten local -nolisten tcp 2>/dev/null &
  until [[ -S $system/tmp/.X11-unix/X0 ]]; do kill -0 $! && sleep 0.2; done
  "${on_display[@]}" gantry view results/icbm152 --screenshot review.png
  mv "$system/home/user/review.png" "$output"
  "${on_display[@]}" gantry view results &
  window=$("${on_display[@]}" timeout 60 xdotool search --sync --onlyvisible --name Gantry)
  sleep 5
  "${on_display[@]}" sh -c 'xwd -root | xwdtopnm | pnmdepth 255 | pnmtopng' >"$output/window.png"
  "${on_display[@]}" xdotool windowfocus --sync "$window" key ctrl+q
  wait $! || die "the window ended with code $?"
}

make_system "${@:3}"
cp "$1" "$system/tmp/gantry.deb"
# Before any other package can supply what this one forgot to depend on.
install --no-install-recommends /tmp/gantry.deb
segments_a_scan
as_user gantry view results --screenshot scans.png
mv "$system/home/user/scans.png" "$output"
IFS=', ' read -ra recommended < <(dpkg-deb --field "$1" Recommends)
install --no-install-recommends "${recommended[@]}"
segments_on_a_node
opens_the_window
as_root apt-get purge -qq --yes gantry >>"$output/apt.log"
[[ ! -e $system/opt/gantry ]] || die "removing the package left /opt/gantry"
echo "The package works. Look at the pictures in $output."
