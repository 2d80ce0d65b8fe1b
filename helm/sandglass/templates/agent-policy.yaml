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
      - {apiGroups: [sandglass.dev], apiVersions: ["*"], operations: [UPDATE], resources: [sandboxsnapshots/status]}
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
        : variables.resource == 'pods' ? dyn(oldObject).spec.?nodeName.orValue('')
        : dyn(oldObject).?status.?nodeName.orValue('')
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
        variables.resource == 'events' || (
        object.metadata.?finalizers == oldObject.metadata.?finalizers
        && object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences)
      reason: Forbidden
      message: an agent may not change finalizers or owners
    - expression: >-
        variables.resource != 'nodes' || (dyn(object).?spec == dyn(oldObject).?spec
        && {{ include "sandglass.sameBut" (list "metadata.?labels" "sandglass.dev/ready") }}
        && {{ include "sandglass.sameBut" (list "metadata.?annotations" "sandglass.dev/self-test") }})
      reason: Forbidden
      message: an agent may change only the label and the annotation of its node's self-test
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
