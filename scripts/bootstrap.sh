#!/bin/sh
# Checks the machine, and installs the Debian packages that the build and the local cluster lack.
# Usage: bootstrap.sh build|cluster|system|vm|image|lint|python...
set -eu
PATH=$PATH:/usr/sbin:/sbin
missing=

fail() {
  echo "sandglass: $1" >&2
  exit 1
}

# need PROGRAM PACKAGE
need() {
  command -v "$1" >/dev/null || missing="$missing $2"
}

[ "$(uname -sm)" = "Linux x86_64" ] || fail "this needs Linux on x86-64, and the machine is $(uname -sm)"

for purpose; do
  case $purpose in
  build)
    "${JAVA_HOME:+$JAVA_HOME/bin/}javac" --release 17 -version >/dev/null 2>&1 || {
      [ -z "${JAVA_HOME-}" ] || fail "JAVA_HOME=$JAVA_HOME is not a JDK 17 or newer; change or unset it"
      missing="$missing default-jdk-headless"
    }
    [ -e /usr/include/stdio.h ] || missing="$missing libc6-dev"
    need gcc gcc
    need objcopy binutils
    need musl-gcc musl-tools
    need curl curl
    need git git
    need unzip unzip
    ;;
  cluster)
    [ "$(id -u)" = 0 ] || fail "the local cluster needs root for its namespaces and cgroups; run this with sudo"
    unshare --mount --net --pid --cgroup --fork true 2>/dev/null ||
      fail "the local cluster needs to create namespaces; in a container, start it with --privileged"
    need ip iproute2
    need iptables iptables
    need mount mount
    need openssl openssl
    need socat socat
    ;;
  system)
    need mmdebstrap mmdebstrap
    ;;
  vm)
    need mke2fs e2fsprogs
    need ssh openssh-client
    ;;
  image)
    need buildah buildah
    ;;
  lint)
    need shellcheck shellcheck
    ;;
  python)
    python3 -c 'import ensurepip' 2>/dev/null || missing="$missing python3-venv"
    ! command -v python3 >/dev/null || python3 -c 'import sys; sys.exit(sys.version_info < (3, 10))' ||
      fail "the python3 on the PATH is older than 3.10; put a newer one first"
    ;;
  *) fail "unknown purpose \"$purpose\"; use build, cluster, system, vm, image, lint or python" ;;
  esac
done

[ -n "$missing" ] || exit 0
command -v apt-get >/dev/null || fail "install what Debian calls$missing, then try again"
[ "$(id -u)" = 0 ] || fail "packages are missing; run: sudo apt-get install$missing"
echo "Installing$missing"
# One unreachable source fails the update, though the others may hold all that is needed.
apt-get -qq update || true
# shellcheck disable=SC2086 # one word per package
DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 install --no-install-recommends ca-certificates $missing >/dev/null
