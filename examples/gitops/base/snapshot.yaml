apiVersion: sandglass.dev/v1alpha1
kind: SandboxSnapshot
metadata:
  name: fixture
spec:
  sandbox: source
