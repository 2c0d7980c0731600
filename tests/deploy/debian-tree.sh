#!/usr/bin/env bash
# Functions for tests that need a clean Debian. Source this, as root.
# DEBIAN_MIRROR names a mirror other than debootstrap's default.
# DEBIAN_TREES names a folder that keeps a clean tree of each suite, so that it is made only once.

if ((EUID != 0)); then
  echo "${0##*/}: debootstrap and chroot need root; run this with sudo" >&2
  exit 1
fi

# shellcheck source=/dev/null disable=SC2034
own_suite=$(. /etc/os-release && echo "$VERSION_CODENAME")

# make_tree TREE SUITE: a minimal system, with an ordinary user named tester.
make_tree() {
  local kept=${DEBIAN_TREES:+$DEBIAN_TREES/$2}
  if [[ -d $kept ]]; then
    cp --archive "$kept/." "$1"
  else
    bootstrap_tree "$@"
    [[ -z $kept ]] || { cp --archive --no-target-directory "$1" "$kept.new" && mv "$kept.new" "$kept"; }
  fi
  in_tree "$1" root apt-get update -qq
}

# temporary_tree SUITE: makes one in $tree, which lasts until the script ends.
temporary_tree() {
  tree=$(mktemp --directory --tmpdir="${TMPDIR:-/var/tmp}" postern-tree.XXXXXX)
  trap 'rm -rf --one-file-system "$tree"' EXIT
  make_tree "$tree" "$1"
}

bootstrap_tree() {
  debootstrap --variant=minbase "$2" "$1" ${DEBIAN_MIRROR:+"$DEBIAN_MIRROR"} >/dev/null
  # Packages must not start their daemons.
  printf '#!/bin/sh\nexit 101\n' >"$1/usr/sbin/policy-rc.d"
  chmod 755 "$1" "$1/usr/sbin/policy-rc.d"
  echo force-unsafe-io >"$1/etc/dpkg/dpkg.cfg.d/unsafe-io"
  printf '127.0.0.1 localhost %s\n' "$HOSTNAME" >"$1/etc/hosts"
  # For npm, if this machine reaches its registry through an authority of its own.
  cat "${NODE_EXTRA_CA_CERTS:-/dev/null}" >"$1/etc/npm-ca.pem"
  in_tree "$1" root useradd --create-home tester
}

# in_tree TREE USER COMMAND...: runs it in the user's home. Its mounts and its
# processes are in namespaces of their own, and end with it.
in_tree() {
  # shellcheck disable=SC2016
  unshare --mount --pid --kill-child sh -ec '
    tree=$1 user=$2 home=/home/$2
    shift 2
    [ "$user" != root ] || home=/root
    mount --bind "$tree" "$tree"
    mount --rbind /dev "$tree/dev"
    mount -t proc proc "$tree/proc"
    chroot "$tree" setpriv --reuid="$user" --regid="$user" --init-groups \
      env --ignore-environment --chdir="$home" HOME="$home" USER="$user" LANG=C.UTF-8 \
      PATH=/usr/sbin:/usr/bin:/sbin:/bin DEBIAN_FRONTEND=noninteractive \
      NODE_EXTRA_CA_CERTS=/etc/npm-ca.pem "$@"
  ' in_tree "$@"
}
