# A web server and its client, on one clock:
#   kubectl exec web -c client -- wget -qS -O- http://127.0.0.1:8080/
apiVersion: sandglass.dev/v1alpha1
kind: Sandbox
metadata:
  name: web
spec:
  clock:
    start: "1999-12-31T12:00:00Z"
  podTemplate:
    metadata:
      labels: {app: web}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: server
          image: busybox:stable
          command: [sh, -c, "mkdir /www && echo hello > /www/index.html && exec httpd -f -p 8080 -h /www"]
          readinessProbe:
            httpGet: {path: /, port: 8080}
            periodSeconds: 2
        - name: client
          image: busybox:stable
          stdin: true
