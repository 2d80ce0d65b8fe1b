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
  {{- with .Values.runtimeClass.nodeSelector }}
  nodeSelector: {{- toYaml . | nindent 4 }}
  {{- else }}
  # The agent sets this label once a real sandbox on its node has shown the right time.
  nodeSelector:
    sandglass.dev/ready: "true"
  {{- end }}
  {{- with .Values.runtimeClass.tolerations }}
  tolerations: {{- toYaml . | nindent 4 }}
  {{- end }}
