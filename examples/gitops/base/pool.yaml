apiVersion: sandglass.dev/v1alpha1
kind: SandboxPool
metadata:
  name: testers
spec:
  size: 2
  warm: 1
  from:
    snapshot: fixture
