# Puts every pod of a kustomization on its one SandboxClock. Copy this folder, and list it under components.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: Deployment|StatefulSet|DaemonSet|ReplicaSet|Job}
    patch: |
      - {op: add, path: /spec/template/spec/runtimeClassName, value: gvisor-sandglass}
  - target: {kind: CronJob}
    patch: |
      - {op: add, path: /spec/jobTemplate/spec/template/spec/runtimeClassName, value: gvisor-sandglass}
  - target: {kind: Pod}
    patch: |
      - {op: add, path: /spec/runtimeClassName, value: gvisor-sandglass}
replacements:
  - source: {kind: SandboxClock, fieldPath: metadata.name}
    targets:
      - select: {kind: Deployment}
        fieldPaths: ["spec.template.metadata.annotations.[sandglass.dev/clock]"]
        options: {create: true}
      - select: {kind: StatefulSet}
        fieldPaths: ["spec.template.metadata.annotations.[sandglass.dev/clock]"]
        options: {create: true}
      - select: {kind: DaemonSet}
        fieldPaths: ["spec.template.metadata.annotations.[sandglass.dev/clock]"]
        options: {create: true}
      - select: {kind: ReplicaSet}
        fieldPaths: ["spec.template.metadata.annotations.[sandglass.dev/clock]"]
        options: {create: true}
      - select: {kind: Job}
        fieldPaths: ["spec.template.metadata.annotations.[sandglass.dev/clock]"]
        options: {create: true}
      - select: {kind: CronJob}
        fieldPaths: ["spec.jobTemplate.spec.template.metadata.annotations.[sandglass.dev/clock]"]
        options: {create: true}
      - select: {kind: Pod}
        fieldPaths: ["metadata.annotations.[sandglass.dev/clock]"]
        options: {create: true}
