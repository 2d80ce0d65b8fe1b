{{ include "sandglass.account" (list . "sandglass-agent") }}
---
{{ include "sandglass.binding" (list . "sandglass-agent" "sandglass-agent" "") }}
---
# agent-policy.yaml narrows the writes to the agent's own node.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sandglass-agent
  labels: {{- include "sandglass.labels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch]
  # The status subresource can change a pod's annotations, where the report goes, but not its spec.
  - apiGroups: [""]
    resources: [pods/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, patch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  - apiGroups: [sandglass.dev]
    resources: [sandboxsnapshots, sandboxclocks]
    verbs: [get, list, watch]
  - apiGroups: [sandglass.dev]
    resources: [sandboxsnapshots/status, sandboxclocks/status]
    verbs: [patch]
  # Its uid names the cluster in a bucket.
  - apiGroups: [""]
    resources: [namespaces]
    resourceNames: [kube-system]
    verbs: [get]
---
# For the Lease under which the servers of k3s, RKE2 and k0s restart one at a time. A rule cannot name what is created.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sandglass-agent-restarts
  labels: {{- include "sandglass.labels" . | nindent 4 }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [sandglass-restart]
    verbs: [get, update]
---
{{ include "sandglass.binding" (list . "sandglass-agent" "sandglass-agent-restarts" .Release.Namespace) }}
