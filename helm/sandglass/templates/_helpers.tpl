{{/* Objects have fixed names: the RuntimeClass and the nodes' runtime handler allow one release in a cluster. */}}

{{- define "sandglass.labels" -}}
app.kubernetes.io/name: sandglass
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "sandglass.image" -}}
image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
{{- end }}

{{/* The pod fields that values pass through. Takes the root and one component's values. */}}
{{- define "sandglass.placement" -}}
{{- $root := index . 0 }}
{{- $values := index . 1 }}
{{- $fields := dict "nodeSelector" (merge (dict "kubernetes.io/os" "linux" "kubernetes.io/arch" "amd64") ($values.nodeSelector | default dict)) }}
{{- range $name, $value := merge (pick $values "tolerations" "affinity" "priorityClassName") (pick $root.Values "imagePullSecrets") }}
{{- if $value }}{{ $_ := set $fields $name $value }}{{ end }}
{{- end }}
{{- toYaml $fields }}
{{- end }}

{{/* A JVM on a busy node may take long to start, and must not be killed for it. */}}
{{- define "sandglass.probes" -}}
ports:
  - {name: http, containerPort: 8080}
startupProbe:
  httpGet: {path: /healthz, port: http}
  periodSeconds: 1
  timeoutSeconds: 5
  failureThreshold: 300
livenessProbe:
  httpGet: {path: /healthz, port: http}
  periodSeconds: 10
  timeoutSeconds: 5
  failureThreshold: 6
readinessProbe:
  httpGet: {path: /readyz, port: http}
  periodSeconds: 2
  timeoutSeconds: 5
{{- end }}

{{/* A component's ServiceAccount. Takes the root and its name. */}}
{{- define "sandglass.account" -}}
{{- $root := index . 0 -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ index . 1 }}
  namespace: {{ $root.Release.Namespace | quote }}
  labels: {{- include "sandglass.labels" $root | nindent 4 }}
{{- end }}

{{/* Grants a ClusterRole. Takes the root, the account, the role, and a namespace or "" for the whole cluster. */}}
{{- define "sandglass.binding" -}}
{{- $root := index . 0 }}
{{- $role := index . 2 }}
{{- $namespace := index . 3 -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ if $namespace }}RoleBinding{{ else }}ClusterRoleBinding{{ end }}
metadata:
  name: {{ $role }}
  {{- with $namespace }}
  namespace: {{ . | quote }}
  {{- end }}
  labels: {{- include "sandglass.labels" $root | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $role }}}
subjects:
  - {kind: ServiceAccount, name: {{ index . 1 }}, namespace: {{ $root.Release.Namespace | quote }}}
{{- end }}

{{/* The metadata of a monitoring object. Takes the root, its name and its values. */}}
{{- define "sandglass.monitoring" -}}
{{- $root := index . 0 -}}
name: {{ index . 1 }}
namespace: {{ $root.Release.Namespace | quote }}
labels: {{- merge (dict) ((index . 2).labels | default dict) (include "sandglass.labels" $root | fromYaml) | toYaml | nindent 2 }}
{{- end }}

{{/* CEL: whether a field is the same map before and after a write, but for one key. Takes its path and that key. */}}
{{- define "sandglass.sameBut" -}}
{{- $new := printf "dyn(object).%s.orValue({})" (index . 0) }}
{{- $old := printf "dyn(oldObject).%s.orValue({})" (index . 0) -}}
{{ $new }}.all(key, key == '{{ index . 1 }}' || {{ $old }}[?key] == {{ $new }}[?key]) && {{ $old }}.all(key, key == '{{ index . 1 }}' || key in {{ $new }})
{{- end }}

{{/* A size. Helm reads a plain number as a float, which it would print with an exponent. */}}
{{- define "sandglass.size" -}}
{{ kindIs "string" . | ternary . (int64 .) }}
{{- end }}
