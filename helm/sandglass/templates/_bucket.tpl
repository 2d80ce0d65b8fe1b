{{/* Each takes snapshots.bucket. After an upgrade with --reuse-values, the values that are newer than 0.1.0 are absent. */}}

{{- define "sandglass.bucket.check" -}}
{{- $role := .webIdentity | default dict }}
{{- $proxy := .proxy | default dict }}
{{- if or .name .endpoint .credentialsSecret $role.roleArn }}
{{- range $name := list "name" "endpoint" }}
{{- if not (get $ $name) }}
{{- fail (printf "snapshots.bucket.%s is empty; a bucket needs name and endpoint" $name) }}
{{- end }}
{{- end }}
{{- if not (or .credentialsSecret $role.roleArn) }}
{{- fail "snapshots.bucket.credentialsSecret is empty; a bucket needs it or webIdentity.roleArn" }}
{{- end }}
{{- if and .credentialsSecret $role.roleArn }}
{{- fail "snapshots.bucket has both credentialsSecret and webIdentity.roleArn; empty one of them" }}
{{- end }}
{{- if and $role.roleArn (not $role.stsEndpoint) }}
{{- fail "snapshots.bucket.webIdentity.stsEndpoint is empty; for Amazon, write https://sts.REGION.amazonaws.com" }}
{{- end }}
{{- if and $proxy.credentialsSecret (not $proxy.url) }}
{{- fail "snapshots.bucket.proxy.url is empty, but the proxy has a credentialsSecret" }}
{{- end }}
{{- end }}
{{- end }}

{{/* The agent's flags. It has the files below in /etc/sandglass-bucket. */}}
{{- define "sandglass.bucket.flags" -}}
{{- $role := .webIdentity | default dict }}
{{- $proxy := .proxy | default dict -}}
- --bucket={{ .name }}
- {{ printf "--bucket-endpoint=%s" .endpoint | quote }}
- {{ printf "--bucket-region=%s" .region | quote }}
- --bucket-prefix={{ .prefix }}
- --bucket-path-style={{ .pathStyle }}
{{- /* A pinned image of the first release takes only true or false. */}}
{{- if ne (toString (dig "fetchEngines" "trusted" .)) "trusted" }}
- --bucket-fetch-engines={{ .fetchEngines }}
{{- end }}
{{- range .trustedEngines }}
- --bucket-trusted-engine={{ . }}
{{- end }}
{{- if $role.roleArn }}
- {{ printf "--bucket-role-arn=%s" $role.roleArn | quote }}
- {{ printf "--bucket-sts-endpoint=%s" $role.stsEndpoint | quote }}
- --bucket-token-file=/etc/sandglass-bucket/token
{{- else }}
- --bucket-credentials=/etc/sandglass-bucket/key
{{- end }}
{{- if .caConfigMap }}
- --bucket-ca=/etc/sandglass-bucket/ca.crt
{{- end }}
{{- if $proxy.url }}
- {{ printf "--bucket-proxy=%s" $proxy.url | quote }}
{{- end }}
{{- if $proxy.credentialsSecret }}
- --bucket-proxy-credentials=/etc/sandglass-bucket/proxy
{{- end }}
{{- end }}

{{/* A projected volume. Unlike variables, its files follow a change to the Secret. */}}
{{- define "sandglass.bucket.files" -}}
{{- $role := .webIdentity | default dict -}}
defaultMode: 256
sources:
  {{- if $role.roleArn }}
  - serviceAccountToken: {path: token, audience: {{ $role.audience | default "sts.amazonaws.com" | quote }}}
  {{- else }}
  - secret:
      name: {{ .credentialsSecret | quote }}
      items:
        - {key: AWS_ACCESS_KEY_ID, path: key/AWS_ACCESS_KEY_ID}
        - {key: AWS_SECRET_ACCESS_KEY, path: key/AWS_SECRET_ACCESS_KEY}
  - secret:
      name: {{ .credentialsSecret | quote }}
      optional: true
      items:
        - {key: AWS_SESSION_TOKEN, path: key/AWS_SESSION_TOKEN}
  {{- end }}
  {{- with .caConfigMap }}
  - configMap:
      name: {{ . | quote }}
      items:
        - {key: ca.crt, path: ca.crt}
  {{- end }}
  {{- with (.proxy | default dict).credentialsSecret }}
  - secret:
      name: {{ . | quote }}
      items:
        - {key: username, path: proxy/username}
        - {key: password, path: proxy/password}
  {{- end }}
{{- end }}
