apiVersion: v1
kind: ConfigMap
metadata:
  name: sandglass-agent-jvm
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "sandglass.labels" . | nindent 4 }}
data:
  # Only the JVM's C2 compiler uses the processor's SHA and AES instructions, which snapshots need for speed.
  # For the rest of the agent it would cost memory and gain little.
  compiler.json: |
    [
      {"match": ["sun/security/provider/*.*", "com/sun/crypto/provider/*.*"], "c2": {"Exclude": false}},
      {"match": "*.*", "c2": {"Exclude": true}}
    ]
