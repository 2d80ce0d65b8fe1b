apiVersion: sandglass.dev/v1alpha1
kind: Sandbox
metadata:
  name: source
spec:
  updatePolicy: Recreate
  # It pauses once its probe has passed, and then costs no CPU.
  state: Paused
  podTemplate:
    spec:
      terminationGracePeriodSeconds: 0
      containers:
        - name: main
          image: busybox:stable
          command: [sh, -c, 'test -e /fixture || echo prepared >/fixture; exec sleep 1d']
          readinessProbe:
            exec:
              command: [test, -s, /fixture]
            periodSeconds: 2
