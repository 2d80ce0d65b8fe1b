#!/bin/sh
# Stands in for systemctl on a machine whose PID 1 is supervise.sh.
# Usage: systemctl is-active|start|stop|restart [--quiet] UNIT, or systemctl show --property=MainPID --value UNIT
verb=$1 quiet=
shift
[ "${1-}" != --quiet ] || { quiet=1 && shift; }
[ "$1 ${2-}" != '--property=MainPID --value' ] || shift 2
unit=${1%.service}
state=/run/units/$unit

fail() {
  echo "systemctl: $1" >&2
  exit 1
}

running() {
  pid=$(cat "$state.pid" 2>/dev/null) && [ -n "$pid" ] && kill -0 "$pid" 2>/dev/null
}

stop() {
  : >"$state.stopped"
  tries=0
  # Looks twice, because the supervisor may have been about to start the unit.
  while running || { sleep 0.1 && running; }; do
    [ $tries != 0 ] || kill "$pid"
    [ $((tries += 1)) -lt 300 ] || kill -KILL "$pid"
    sleep 0.1
  done
}

# Like a unit of Type=notify, one with a program in /etc/units.ready has started only when that succeeds.
start() {
  rm -f "$state.stopped"
  until running; do sleep 0.05; done
  started=$pid
  [ -e "/etc/units.ready/$unit" ] || return 0
  until "/etc/units.ready/$unit" >/dev/null 2>&1; do
    kill -0 "$started" 2>/dev/null || fail "$unit failed to start: $(tail -n 1 "/var/log/units/$unit.log")"
    sleep 0.1
  done
}

if [ "$verb" = is-active ]; then
  if running; then answer=active code=0; else answer=inactive code=3; fi
  [ -n "$quiet" ] || echo $answer
  exit $code
fi
if [ "$verb" = show ]; then
  if running; then echo "$pid"; else echo 0; fi
  exit
fi
[ -f "/etc/units/$unit" ] || fail "unit $unit not found"
case $verb in
start) start ;;
stop) stop ;;
restart) stop && start ;;
*) fail "this stand-in knows is-active, show, start, stop and restart, not \"$verb\"" ;;
esac
