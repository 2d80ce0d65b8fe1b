{{- $monitoring := .Values.monitoring }}
{{- if $monitoring.serviceMonitor.enabled }}
{{- range list "controller" "agent" }}
---
# Its name is the label job of the metrics.
apiVersion: v1
kind: Service
metadata:
  name: sandglass-{{ . }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "sandglass.labels" $ | nindent 4 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: sandglass
    app.kubernetes.io/component: {{ . }}
  ports:
    - {name: http, port: 8080, targetPort: http}
{{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- include "sandglass.monitoring" (list . "sandglass" $monitoring.serviceMonitor) | nindent 2 }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: sandglass
  endpoints:
    - port: http
      # A pool's metrics carry the pool's namespace.
      honorLabels: true
      relabelings:
        - {action: replace, sourceLabels: [__meta_kubernetes_pod_node_name], targetLabel: node}
{{- end }}
{{- if $monitoring.alerts.enabled }}
{{- if not $monitoring.serviceMonitor.enabled }}
{{- fail "monitoring.alerts.enabled needs monitoring.serviceMonitor.enabled, or the controller would always seem down" }}
{{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- include "sandglass.monitoring" (list . "sandglass" $monitoring.alerts) | nindent 2 }}
spec: {{- .Files.Get "monitoring/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if $monitoring.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "sandglass.monitoring" (list . "sandglass-dashboard" $monitoring.dashboard) | nindent 2 }}
data:
  sandglass.json: {{ .Files.Get "monitoring/dashboard.json" | quote }}
{{- end }}
