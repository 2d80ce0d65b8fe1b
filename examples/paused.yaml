# Starts, becomes ready, and is then paused with its time frozen, until state is set to Running:
#   kubectl get sbx asleep --output=jsonpath={.status.clock.frozenAt}
apiVersion: sandglass.dev/v1alpha1
kind: Sandbox
metadata:
  name: asleep
spec:
  image: busybox:stable
  clock:
    start: "2030-01-01T00:00:00Z"
  state: Paused
  # These count real time, so the Sandbox expires after an hour even if it is never resumed.
  startTimeout: 5m
  ttl: 1h
  deleteAfterFinished: 10m
