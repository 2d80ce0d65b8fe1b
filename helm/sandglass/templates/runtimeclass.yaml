apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata:
  name: gvisor-sandglass
  labels: {{- include "sandglass.labels" . | nindent 4 }}
handler: sandglass
{{- with .Values.runtimeClass.overhead }}
overhead:
  podFixed: {{- toYaml . | nindent 4 }}
{{- end }}
scheduling:
  # The agent sets this label once a real sandbox on its node has shown the right time.
  nodeSelector:
    sandglass.dev/ready: "true"
  {{- with .Values.runtimeClass.tolerations }}
  tolerations: {{- toYaml . | nindent 4 }}
  {{- end }}
