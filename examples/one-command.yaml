# Runs one command after 32-bit time has run out. The Sandbox ends as Completed, and the pod stays:
#   kubectl logs year-2038
apiVersion: sandglass.dev/v1alpha1
kind: Sandbox
metadata:
  name: year-2038
spec:
  image: busybox:stable
  command: [sh, -c, 'echo "$GREETING $(date -u +%F)"']
  env:
    - {name: GREETING, value: Today is}
  resources:
    limits: {cpu: 0.5, memory: 256Mi}
  clock:
    start: "2038-01-19T03:14:08Z"
  onPodLost: Fail
