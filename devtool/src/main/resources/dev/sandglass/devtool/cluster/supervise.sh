#!/bin/sh
# PID 1 of a machine without systemd: keeps each program in /etc/units running, and reaps orphans.
# Only a unit's main process is ever signalled, so containers outlive containerd, as with KillMode=process.
mkdir -p /run/units /var/log/units

keep_running() {
  while :; do
    if [ ! -e "/run/units/$1.stopped" ]; then
      "/etc/units/$1" </dev/null >>"/var/log/units/$1.log" 2>&1 &
      echo $! >"/run/units/$1.pid"
      wait $!
      rm "/run/units/$1.pid"
    fi
    sleep 0.5
  done
}

for unit in /etc/units/*; do
  keep_running "${unit##*/}" &
done
wait
