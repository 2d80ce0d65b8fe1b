{{- /* RBAC cannot say "on your own node". A pod's token names its node, and this holds each agent to that. */}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: sandglass-agent
  labels: {{- include "sandglass.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [nodes, pods/status]}
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [events]}
      - {apiGroups: [coordination.k8s.io], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [leases]}
      - {apiGroups: [sandglass.dev], apiVersions: ["*"], operations: [UPDATE], resources: [sandboxsnapshots/status, sandboxclocks/status]}
  matchConditions:
    - name: agent
      expression: request.userInfo.username == 'system:serviceaccount:{{ .Release.Namespace }}:sandglass-agent'
  variables:
    - name: node
      expression: request.userInfo.?extra[?'authentication.kubernetes.io/node-name'].orValue([''])[0]
    - name: resource
      expression: request.resource.resource
    - name: home
      expression: >-
        variables.resource == 'nodes' ? object.metadata.name
        : variables.resource == 'events' ? dyn(object).involvedObject.?name.orValue('')
        : variables.resource == 'leases' ? dyn(object).?spec.?holderIdentity.orValue(
          dyn(oldObject).?spec.?holderIdentity.orValue(''))
        : variables.resource == 'sandboxclocks' ? variables.node
        : variables.resource == 'pods' ? dyn(oldObject).spec.?nodeName.orValue('')
        : dyn(oldObject).?status.?nodeName.orValue('')
    # An agent's own taint keeps new pods away, and evicts none.
    - name: otherTaints
      expression: >-
        [dyn(object), dyn(oldObject)].map(node, node.?spec.?taints.orValue([]).filter(taint,
        taint.key != 'startup-taint.cluster-autoscaler.kubernetes.io/sandglass' || taint.effect != 'NoSchedule'))
    # Data in a bucket is on no node. Whichever reads it may find it damaged, and say that and no more.
    - name: tellsOfBucket
      expression: >-
        variables.resource == 'sandboxsnapshots' && dyn(oldObject).?status.?storage.orValue('') == 'Bucket'
        && {{ include "sandglass.sameBut" (list "?status.?report" "failure") }}
  validations:
    - expression: variables.node != '' && (variables.home == variables.node || variables.tellsOfBucket)
      reason: Forbidden
      message: an agent may write only about its own node
    - expression: >-
        request.operation == 'CREATE' || (
        object.metadata.?finalizers == oldObject.metadata.?finalizers
        && object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences)
      reason: Forbidden
      message: an agent may not change finalizers or owners
    - expression: >-
        variables.resource != 'nodes' || ({{ include "sandglass.sameBut" (list "?spec" "taints") }}
        && variables.otherTaints[0] == variables.otherTaints[1]
        && {{ include "sandglass.sameBut" (list "metadata.?labels" "sandglass.dev/ready") }}
        && {{ include "sandglass.sameBut" (list "metadata.?annotations" "sandglass.dev/self-test") }})
      reason: Forbidden
      message: an agent may change only the label, the annotation and the taint of its node's self-test
    - expression: >-
        variables.resource != 'pods' || (dyn(object).?status == dyn(oldObject).?status
        && object.metadata.?labels == oldObject.metadata.?labels
        && {{ include "sandglass.sameBut" (list "metadata.?annotations" "sandglass.dev/report") }})
      reason: Forbidden
      message: an agent may change only a pod's report
    - expression: >-
        variables.resource != 'sandboxsnapshots' || ({{ include "sandglass.sameBut" (list "?status" "report") }})
      reason: Forbidden
      message: an agent may change only a snapshot's report
    - expression: >-
        variables.resource != 'sandboxclocks' || ({{ include "sandglass.sameBut" (list "?status" "nodes") }}
        && {{ include "sandglass.sameBut" (list "?status.?nodes" "NODE") | replace "'NODE'" "variables.node" }})
      reason: Forbidden
      message: an agent may change only its own node's entry in a clock's status
    - expression: variables.resource != 'leases' || object.metadata.name == 'sandglass-restart'
      reason: Forbidden
      message: an agent may hold only the Lease sandglass-restart
    - expression: variables.resource != 'events' || dyn(object).involvedObject.?kind.orValue('') == 'Node'
      reason: Forbidden
      message: an agent may record Events only about its node
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: sandglass-agent
  labels: {{- include "sandglass.labels" . | nindent 4 }}
spec:
  policyName: sandglass-agent
  validationActions: [Deny]
