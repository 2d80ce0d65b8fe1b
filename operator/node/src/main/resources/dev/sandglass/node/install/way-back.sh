#!/bin/sh
# Puts containerd's file back, after an agent that died before it saw containerd load the new one.
set -eu
cd "$(dirname "$0")"
[ -e file ] || exit 0
if [ -e old ]; then cat old >"$(cat file)"; else rm -f "$(cat file)"; fi
rm file
[ ! -e unit ] || systemctl restart "$(cat unit)"
