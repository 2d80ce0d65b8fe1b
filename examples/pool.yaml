# Two warm sandboxes on New Year's Day 2030, and a lease that takes one. Its pod keeps the member's name:
#   kubectl logs --selector=sandglass.dev/sandbox=first-task
apiVersion: sandglass.dev/v1alpha1
kind: SandboxPool
metadata:
  name: new-year
spec:
  size: 10
  warm: 2
  # The date stands still until a member is leased, so every lease begins on it.
  idle: Frozen
  image: busybox:stable
  command: [sh, -c, "date -u +%F; exec sleep infinity"]
  clock:
    start: "2030-01-01T09:00:00Z"
---
apiVersion: sandglass.dev/v1alpha1
kind: Sandbox
metadata:
  name: first-task
spec:
  from:
    pool: new-year
  # Frees its slot in the pool even if nobody deletes the lease.
  ttl: 30m
