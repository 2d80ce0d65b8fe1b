#!/bin/sh
# Starts the sandglass command from the jars in ../lib. Under the name kubectl-sandglass it is a kubectl plugin.
set -eu

self=$(readlink -f -- "$0")
lib=${self%/*/*}/lib
java=$(command -v "${JAVA_HOME:+$JAVA_HOME/bin/}java") || {
  echo "sandglass: there is no java in ${JAVA_HOME:-the PATH}; install Java 17 or newer, or correct JAVA_HOME" >&2
  exit 125
}

name=sandglass
[ "${0##*/}" != kubectl-sandglass ] || name="kubectl sandglass"
stdin=false stderr=false
[ ! -t 0 ] || stdin=true
[ ! -t 2 ] || [ "${TERM-}" = dumb ] || stderr=true

# In an ASCII locale, Java would spoil other characters in the arguments.
charset=$(locale charmap 2>/dev/null || echo ANSI_X3.4-1968)
[ "$charset" != ANSI_X3.4-1968 ] || { export LC_ALL=C.UTF-8 && charset=UTF-8; }

# Java would replace bytes that are no UTF-8, and could not tell that it has.
if [ "$charset" = UTF-8 ] && command -v iconv >/dev/null && ! printf '%s\n' "$@" | iconv -f UTF-8 -t UTF-16 >/dev/null 2>&1; then
  echo "sandglass: an argument is not UTF-8, and cannot be passed on; send it on stdin or in a file, or let printf in the guest write it" >&2
  exit 125
fi

# An archive of loaded classes shortens the start. The JVM writes a draft as it exits, and the command approves it if
# the run went well. A later start adopts it once its writer has gone. An archive fits only the same JVM and jars.
cache=${XDG_CACHE_HOME:-${HOME-}/.cache}/sandglass/command/$(echo "$lib" | cksum | tr ' ' -)
archive=$cache/$({ ls -lLi "$java" "$lib" && cat "$lib"/sandglass-*.jar; } | cksum | tr ' ' -).jsa
for draft in "$archive".*.draft; do
  writer=${draft%.draft}
  if [ -e "$draft" ] && ! kill -0 "${writer##*.}" 2>/dev/null; then
    { [ ! -e "$draft.approved" ] || mv -f "$draft" "$archive"; } 2>/dev/null || true
    find "$cache" -type f ! -path "$archive" -exec rm -f {} + 2>/dev/null || true
  fi
done
sharing=-XX:SharedArchiveFile=$archive approval=
if [ ! -e "$archive" ]; then
  sharing=-Xshare:auto
  case " $* " in
  *" --help "* | *" -h "* | *" help "*) ;;
  *" create "* | *" run "* | *" exec "*)
    if mkdir -p "$cache" 2>/dev/null && [ -w "$cache" ] && "$java" -Xshare:on -version 2>/dev/null; then
      sharing=-XX:ArchiveClassesAtExit=$archive.$$.draft approval=$archive.$$.draft.approved
    fi
    ;;
  esac
fi

# shellcheck disable=SC2086 # SANDGLASS_JAVA_OPTS holds any number of options
exec "$java" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Xlog:disable "$sharing" \
  "-Dsandglass.name=$name" "-Dsandglass.stdin.terminal=$stdin" "-Dsandglass.stderr.terminal=$stderr" \
  ${approval:+"-Dsandglass.archive.approval=$approval"} ${SANDGLASS_JAVA_OPTS-} -cp "$lib/*" dev.sandglass.cli.Main "$@"
