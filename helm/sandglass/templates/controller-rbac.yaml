{{ include "sandglass.account" (list . "sandglass-controller") }}
{{- range .Values.watchNamespaces | default (list "") }}
---
{{ include "sandglass.binding" (list $ "sandglass-controller" "sandglass-controller" .) }}
{{- end }}
---
{{ include "sandglass.binding" (list . "sandglass-controller" "sandglass-controller-nodes" "") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sandglass-controller
  labels: {{- include "sandglass.labels" . | nindent 4 }}
rules:
  - apiGroups: [sandglass.dev]
    resources: [sandboxes, sandboxpools]
    verbs: [get, list, watch, delete]
  # It creates saves, deletes them and snapshots whose ttl is over, and patches a label and a finalizer onto any snapshot.
  - apiGroups: [sandglass.dev]
    resources: [sandboxsnapshots]
    verbs: [get, list, watch, create, patch, delete]
  # It patches a finalizer onto a clock, and deletes one whose ttl is over. Nodes write to the same status.
  - apiGroups: [sandglass.dev]
    resources: [sandboxclocks]
    verbs: [get, list, watch, patch, delete]
  - apiGroups: [sandglass.dev]
    resources: [sandboxclocks/status]
    verbs: [patch]
  # Some clusters ask for the right to finalizers before a pod may block the deletion of its owner.
  - apiGroups: [sandglass.dev]
    resources: [sandboxes/status, sandboxes/finalizers, sandboxpools/status, sandboxpools/finalizers, sandboxsnapshots/status]
    verbs: [update]
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [services]
    verbs: [get, list, watch, create, patch, delete]
  # A claim goes with its Sandbox.
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get, create]
  # A rule cannot limit create to a name.
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [create]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    resourceNames: [sandglass-internet]
    verbs: [get, list, watch, update]
  # The kubelet says only in Events why a pod's sandbox or volume could not be set up.
  - apiGroups: [""]
    resources: [events]
    verbs: [list, watch, create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sandglass-controller-nodes
  labels: {{- include "sandglass.labels" . | nindent 4 }}
rules:
  # A node's self-test explains why a pod cannot be scheduled.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sandglass-leader-election
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "sandglass.labels" . | nindent 4 }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [sandglass-controller]
    verbs: [get, update, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sandglass-leader-election
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "sandglass.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: sandglass-leader-election}
subjects:
  - {kind: ServiceAccount, name: sandglass-controller, namespace: {{ .Release.Namespace | quote }}}
