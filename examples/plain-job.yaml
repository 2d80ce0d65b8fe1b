# No Sandbox is needed: any pod with the RuntimeClass and the annotations gets its clock.
#   kubectl logs job/millennium
apiVersion: batch/v1
kind: Job
metadata:
  name: millennium
spec:
  template:
    metadata:
      annotations:
        sandglass.dev/clock-start: "2000-01-01T00:00:00Z"
    spec:
      runtimeClassName: gvisor-sandglass
      restartPolicy: Never
      containers:
        - name: date
          image: busybox:stable
          command: [date, -u, +%F]
