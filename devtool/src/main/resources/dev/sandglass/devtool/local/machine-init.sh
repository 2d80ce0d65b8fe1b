#!/bin/sh
# PID 1 of the control plane or of a node: turns fresh namespaces into a machine of its own.
# Usage: machine-init.sh NAME PID_OF_THE_CLUSTER
set -eu
name=$1 cluster=$2
# shellcheck source=/dev/null
. ./settings

# A cgroup namespace takes its root from where the process stands, so join first and then start over.
if [ $# = 2 ]; then
  for hierarchy in ${hierarchies:?}; do echo 0 >"$hierarchy/${cgroup:?}/$name/cgroup.procs"; done
  exec unshare --cgroup "$0" "$@" joined
fi
# /proc is still the host's, so this is the number that the host knows.
read -r pid _ </proc/self/stat

echo "$name" >/proc/sys/kernel/hostname
nsenter --net="/proc/$cluster/ns/net" ip link add "$name" up master switch type veth peer name eth0 netns "/proc/$pid/ns/net"
ip -batch "machines/$name/network"
echo 1 >/proc/sys/net/ipv4/ip_forward

# The state folder may lie under one of the folders that are about to be covered.
mount -n -t proc proc /proc
mount -n -t tmpfs -o mode=755 tmpfs /run
mkdir /run/cluster /run/sys
mount -n --no-canonicalize --bind . /run/cluster
own=/run/cluster/machines/$name
mount -t overlay -o "lowerdir=/etc,upperdir=$own/etc,workdir=$own/etc.work" overlay /etc
for folder in usr/local var/lib var/log tmp; do mount --bind "$own/$folder" "/$folder"; done
mount --no-canonicalize --bind "../log/$name" /var/log/units
cd /

# A /sys with this machine's network devices, and with its own cgroup as the root of each hierarchy.
mount -t sysfs sysfs /run/sys
if [ ! -e /sys/fs/cgroup/cgroup.controllers ]; then
  mount -t tmpfs tmpfs /run/sys/fs/cgroup
  find /sys/fs/cgroup -maxdepth 1 -type l -exec cp -P {} /run/sys/fs/cgroup \;
fi
for hierarchy in ${hierarchies:?}; do
  mkdir -p "/run$hierarchy"
  mount --bind "$hierarchy/${cgroup:?}/$name" "/run$hierarchy"
done
umount --lazy /sys
mount --move /run/sys /sys

# Under cgroup v2, a cgroup that hands controllers down may hold no process itself.
if [ -e /sys/fs/cgroup/cgroup.controllers ]; then
  mkdir /sys/fs/cgroup/init
  echo 0 >/sys/fs/cgroup/init/cgroup.procs
  sed 's/[^ ]\+/+&/g' /sys/fs/cgroup/cgroup.controllers >/sys/fs/cgroup/cgroup.subtree_control
fi

# The kubelet would write these sysctls, which no namespace contains. It finds files that already hold its values.
for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
  kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
  file=$(mktemp -p /run sysctl.XXXXXX)
  echo "${setting#*=}" >"$file"
  mount --bind "$file" "/proc/sys/${setting%=*}"
done

# unshare made every mount private first, so nothing propagates to the host.
mount --make-rshared /
echo "$pid" >"$own/pid"
exec /usr/local/sbin/supervise
