# A guest that lives 400 days in the past:
#   kubectl exec last-year -- date
apiVersion: sandglass.dev/v1alpha1
kind: Sandbox
metadata:
  name: last-year
spec:
  image: busybox:stable
  clock:
    offset: -400d
