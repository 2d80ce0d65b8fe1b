# Prepares a sandbox in 2020, saves its files once its probe passes, and reads them in 2040:
#   kubectl exec later -- cat /note
apiVersion: sandglass.dev/v1alpha1
kind: Sandbox
metadata:
  name: prepared
spec:
  clock:
    start: "2020-06-01T00:00:00Z"
  podTemplate:
    spec:
      terminationGracePeriodSeconds: 0
      containers:
        - name: main
          image: busybox:stable
          command: [sh, -c, 'date "+Prepared in %Y" >/note; exec sleep 1d']
          readinessProbe:
            exec:
              command: [test, -s, /note]
            periodSeconds: 2
---
apiVersion: sandglass.dev/v1alpha1
kind: SandboxSnapshot
metadata:
  name: baseline
spec:
  sandbox: prepared
---
apiVersion: sandglass.dev/v1alpha1
kind: Sandbox
metadata:
  name: later
spec:
  from:
    snapshot: baseline
  command: [sh, -c, 'cat /note; exec sleep 1d']
  clock:
    start: "2040-01-01T00:00:00Z"
