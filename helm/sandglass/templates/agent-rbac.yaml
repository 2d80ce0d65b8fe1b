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
    resources: [sandboxsnapshots]
    verbs: [get, list, watch]
  - apiGroups: [sandglass.dev]
    resources: [sandboxsnapshots/status]
    verbs: [patch]
  # Its uid names the cluster in a bucket.
  - apiGroups: [""]
    resources: [namespaces]
    resourceNames: [kube-system]
    verbs: [get]
