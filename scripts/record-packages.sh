#!/bin/sh
# Notes in an image's root which Debian packages its libraries and the further files came from, with their licences.
# The image has no dpkg, and scanners read the entries in status.d instead.
# Usage: record-packages.sh ROOT [FILE...]
set -eu
root=$1
shift

# dpkg knows a file by one path, and on Debian 12 that may be the one without /usr.
owner() {
  real=$(realpath "$1")
  found=$(dpkg-query --search "$real" 2>/dev/null || dpkg-query --search "${real#/usr}" 2>/dev/null) || {
    echo "sandglass: no Debian package has $1, so the bill of materials would lack it" >&2
    exit 1
  }
  echo "${found%%:*}"
}

mkdir -p "$root/var/lib/dpkg/status.d"
libraries=$(find "$root" -path "$root/opt" -prune -o -type f -name '*.so*' -printf '/%P\n')
for file in $libraries "$@"; do
  package=$(owner "$file")
  dpkg-query --status "$package:$(dpkg --print-architecture)" >"$root/var/lib/dpkg/status.d/$package"
  install -D -m 644 "/usr/share/doc/$package/copyright" "$root/usr/share/doc/$package/copyright"
done
cp --recursive --parents /usr/share/common-licenses "$root"
install -D -m 644 /etc/os-release "$root/etc/os-release"
