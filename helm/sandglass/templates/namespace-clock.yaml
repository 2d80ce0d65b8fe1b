{{- /* Puts each new pod of a namespace with the label sandglass.dev/clock on that clock, where the cluster has the API. */}}
{{- $version := "" }}
{{- range list "v1alpha1" "v1beta1" "v1" }}
{{- if $.Capabilities.APIVersions.Has (printf "admissionregistration.k8s.io/%s/MutatingAdmissionPolicy" .) }}
{{- $version = printf "admissionregistration.k8s.io/%s" . }}
{{- end }}
{{- end }}
{{- if and $version (dig "namespaceClocks" true .Values.AsMap) }}
apiVersion: {{ $version }}
kind: MutatingAdmissionPolicy
metadata:
  name: sandglass-namespace-clock
  labels: {{- include "sandglass.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  reinvocationPolicy: Never
  matchConstraints:
    namespaceSelector:
      matchExpressions:
        - {key: sandglass.dev/clock, operator: Exists}
        # The agent cannot run in a sandbox, and the cluster's own pods need the real date.
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, {{ .Release.Namespace | quote }}]}
    # Sandboxes and pools say in their specs which clock their pods have.
    objectSelector:
      matchExpressions:
        - {key: sandglass.dev/sandbox, operator: DoesNotExist}
        - {key: sandglass.dev/pool, operator: DoesNotExist}
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
  matchConditions:
    - name: no-other-runtime
      expression: object.spec.?runtimeClassName.orValue('gvisor-sandglass') == 'gvisor-sandglass'
    - name: no-clock-of-its-own
      expression: >-
        !object.metadata.?annotations.orValue({}).exists(key,
        key.startsWith('sandglass.dev/clock') && key != 'sandglass.dev/clock-time-zone')
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: >-
          Object{
            metadata: Object.metadata{annotations: {'sandglass.dev/clock': namespaceObject.metadata.labels['sandglass.dev/clock']}},
            spec: Object.spec{runtimeClassName: 'gvisor-sandglass'}
          }
---
apiVersion: {{ $version }}
kind: MutatingAdmissionPolicyBinding
metadata:
  name: sandglass-namespace-clock
  labels: {{- include "sandglass.labels" . | nindent 4 }}
spec:
  policyName: sandglass-namespace-clock
{{- end }}
