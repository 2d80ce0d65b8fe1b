# Starts on 31 January, and skips 30 days, a day at a time. Raise advance and apply it again to skip more:
#   kubectl exec month-end -- date -u +%F
apiVersion: sandglass.dev/v1alpha1
kind: Sandbox
metadata:
  name: month-end
spec:
  image: busybox:stable
  # Logs each of the 30 days.
  command: [sh, -c, "while sleep 86400; do date -u +%F; done"]
  clock:
    start: "2028-01-31T09:00:00Z"
    advance: 30d
    step: 1d
