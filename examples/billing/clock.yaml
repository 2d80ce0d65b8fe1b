apiVersion: sandglass.dev/v1alpha1
kind: SandboxClock
metadata:
  name: billing
spec:
  start: "2028-01-31T23:00:00Z"
