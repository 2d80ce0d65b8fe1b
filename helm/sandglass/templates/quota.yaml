{{- $classes := list }}
{{- range list .Values.agent.priorityClassName .Values.controller.priorityClassName | compact | uniq }}
{{- if hasPrefix "system-" . }}{{ $classes = append $classes . }}{{ end }}
{{- end }}
{{- if $classes }}
# GKE admits a pod of a system priority class outside kube-system only where a quota covers that class.
apiVersion: v1
kind: ResourceQuota
metadata:
  name: sandglass-critical-pods
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "sandglass.labels" . | nindent 4 }}
spec:
  hard: {pods: 1M}
  scopeSelector:
    matchExpressions:
      - {scopeName: PriorityClass, operator: In, values: {{ toJson $classes }}}
{{- end }}
