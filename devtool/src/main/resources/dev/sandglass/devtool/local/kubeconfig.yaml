apiVersion: v1
kind: Config
current-context: sandglass
contexts:
  - name: sandglass
    context: {cluster: sandglass, user: sandglass, namespace: default}
clusters:
  - name: sandglass
    cluster: {server: "https://${server}", certificate-authority-data: "${certificate}"}
users:
  - name: sandglass
    user: {token: "${token}"}
