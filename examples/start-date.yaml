# A guest that starts on a leap day, and has no network but loopback:
#   kubectl exec leap-day -- date
apiVersion: sandglass.dev/v1alpha1
kind: Sandbox
metadata:
  name: leap-day
spec:
  image: busybox:stable
  clock:
    start: "2028-02-29T09:00:00Z"
  network: None
  # An edit of the date restarts the sandbox, so the cluster always matches the manifest.
  updatePolicy: Recreate
