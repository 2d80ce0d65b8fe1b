#!/bin/sh
# Fills a folder with the base of the Sandglass image: a small Java runtime and the system libraries that it loads.
# The Dockerfile and the local cluster both call this, so that their images hold the same files.
# Usage: runtime-root.sh JDK FOLDER
set -eu
jdk=$1 root=$2
jre=$root/opt/sandglass/jre

# Listed by hand, because jdeps misses what is loaded as a service or by reflection.
modules=java.base,java.logging,java.management,java.naming,java.net.http,java.sql,java.xml
modules=$modules,jdk.crypto.ec,jdk.httpserver,jdk.management,jdk.net,jdk.unsupported
"$jdk/bin/jlink" --add-modules "$modules" --no-header-files --no-man-pages --output "$jre"
"$jre/bin/java" -Xshare:dump >/dev/null

libraries=$(find "$jre" \( -name '*.so' -o -name java -o -name jspawnhelper \) -type f -exec ldd {} + |
  awk '$2 == "=>" && $3 ~ /^\// { print $3 } $1 ~ /^\/.*[^:]$/ { print $1 }' | grep -vF /opt/sandglass/jre/ | sort -u)
# JNI libraries that were built against an older glibc still ask for these.
glibc=$(dirname "$(echo "$libraries" | grep '/libc\.so')")
for library in $libraries "$glibc/libdl.so.2" "$glibc/libpthread.so.0" "$glibc/librt.so.1"; do
  install -D "$library" "$root$library"
done

mkdir -p "$root/etc" "$root/tmp"
printf '%s\n' root:x:0:0::/:/sbin/nologin nonroot:x:65532:65532::/tmp:/sbin/nologin >"$root/etc/passwd"
printf '%s\n' root:x:0: nonroot:x:65532: >"$root/etc/group"
chmod -R u=rwX,go=rX "$root"
chmod 1777 "$root/tmp"
