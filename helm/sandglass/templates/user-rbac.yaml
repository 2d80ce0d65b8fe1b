{{- /* Neither role may write a status, which is where the controller and the nodes keep what they have found. */}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sandglass-view
  labels: {{- include "sandglass.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: {{ .Values.rbac.aggregate | quote }}
rules:
  - apiGroups: [sandglass.dev]
    resources: [sandboxes, sandboxpools, sandboxpools/scale, sandboxsnapshots, sandboxclocks]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sandglass-edit
  labels: {{- include "sandglass.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-edit: {{ .Values.rbac.aggregate | quote }}
rules:
  - apiGroups: [sandglass.dev]
    resources: [sandboxes, sandboxpools, sandboxpools/scale, sandboxsnapshots, sandboxclocks]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
