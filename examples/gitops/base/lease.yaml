apiVersion: sandglass.dev/v1alpha1
kind: Sandbox
metadata:
  name: tester
spec:
  from:
    pool: testers
