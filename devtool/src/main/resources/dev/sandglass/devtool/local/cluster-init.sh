#!/bin/sh
# Starts the cluster from its state folder, in three stages, each of which enters namespaces for the next.
set -eu
# shellcheck source=/dev/null
. ./settings

case ${1-cgroup} in
cgroup)
  for hierarchy in ${hierarchies:?}; do echo 0 >"$hierarchy/${cgroup:?}/init/cgroup.procs"; done
  exec unshare --pid --mount --fork "$0" relay
  ;;
relay)
  # The one process left in the host's network. A Unix socket takes its connections across.
  socat "TCP-LISTEN:${port:?},bind=127.0.0.1,reuseaddr,fork,nodelay,backlog=128" UNIX-CONNECT:api.sock &
  exec unshare --net "$0" network
  ;;
network)
  ip link add switch up type bridge
  ip address add "${gateway:?}/24" dev switch
  socat UNIX-LISTEN:api.sock,fork,backlog=128 "TCP:${api:?},nodelay" &
  # /proc is still the host's, so this is the number that the host knows.
  read -r pid _ </proc/self/stat
  for machine in machines/*; do
    unshare --ipc --mount --net --pid --uts --fork ./machine-init.sh "${machine##*/}" "$pid" || kill -TERM 1 &
  done
  trap 'exit 1' TERM
  wait
  ;;
esac
