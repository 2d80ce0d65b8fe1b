# Generated from operator/api by: ./mvnw -pl operator/api test -Dcrds.write
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sandboxsnapshots.sandglass.dev
spec:
  group: sandglass.dev
  names:
    kind: SandboxSnapshot
    categories:
    - sandglass
    plural: sandboxsnapshots
    shortNames:
    - sbxsnap
    singular: sandboxsnapshot
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].status"
      name: Ready
      type: string
    - jsonPath: .spec.sandbox
      name: Sandbox
      type: string
    - jsonPath: .status.order.type
      name: Type
      type: string
    - jsonPath: .status.sizeBytes
      name: Bytes
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].reason"
      name: Reason
      priority: 1
      type: string
    - jsonPath: .status.guestTime
      name: Guest time
      priority: 1
      type: string
    - jsonPath: .status.storage
      name: Storage
      priority: 1
      type: string
    - jsonPath: .status.nodeName
      name: Node
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: "A Sandbox's files, or its files and processes, saved once and restored on any clock."
        properties:
          spec:
            description: "What to capture. It cannot be changed, except to remove the ttl."
            properties:
              clock:
                description: The source's clock during this capture. Only for the type filesystem.
                properties:
                  offset:
                    anyOf:
                    - type: integer
                    - type: string
                    description: "Refused: a snapshot never passes on a clock."
                    x-kubernetes-int-or-string: true
                  pause:
                    description: "Overrides the source's mode while it is paused for the capture: freeze or continue."
                    maxLength: 64
                    type: string
                    x-kubernetes-validations:
                    - message: is not a pause mode; write freeze or continue
                      rule: "self.trim().lowerAscii() in ['freeze', 'continue']"
                      messageExpression: "'\"%s\" is not a pause mode; write freeze or continue'.format([self])"
                  start:
                    description: "Refused: a snapshot never passes on a clock."
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
                x-kubernetes-validations:
                - message: "has offset or start, but a snapshot never passes on a clock; set them on the Sandbox that restores it"
                  rule: '!has(self.offset) && !has(self.start)'
                - message: "has an unknown key; write pause: freeze or continue"
                  messageExpression: "'%s has an unknown key; write pause: freeze or continue'.format([optional.of(dyn(self))].map(clock, clock.value()))"
                  rule: "size(dyn(self)) == (has(self.offset) ? 1 : 0) + (has(self.start) ? 1 : 0) + (has(self.pause) ? 1 : 0)"
              sandbox:
                description: "The Sandbox to capture, in this namespace, once it is Ready."
                maxLength: 63
                minLength: 1
                type: string
              ttl:
                anyOf:
                - type: integer
                - type: string
                description: "Deletes the snapshot this long after its creation, such as 7d. Each new value of the annotation sandglass.dev/renewal makes it begin again. Remove it to keep the snapshot."
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - message: "is not a length of time; write one such as 90s, 30m or 7d"
                  rule: "type(self) == int ? self >= 0 : self.matches(r'^[\\s+]*[\\d.Pp]')"
                - message: "has months, a bare M or ISO 8601 years, which are ambiguous; write days (30d, P30D) or minutes (30m)"
                  rule: "type(self) == int || !self.matches(r'^[^Pp]*\\d\\s*M(\\PL|$)|(?i:\\d\\s*mo|^\\PL*P[^T]*\\d[YM])')"
              type:
                description: "What to save: filesystem (the default) is the files of each container; memory is the processes too."
                enum:
                - filesystem
                - memory
                type: string
            required:
            - sandbox
            type: object
            x-kubernetes-preserve-unknown-fields: true
            x-kubernetes-validations:
            - message: is immutable; create another SandboxSnapshot
              rule: "self.sandbox == oldSelf.sandbox && (has(self.type) ? has(oldSelf.type) && self.type == oldSelf.type : !has(oldSelf.type)) && (has(self.clock) ? has(oldSelf.clock) && self.clock == oldSelf.clock : !has(oldSelf.clock))"
            - fieldPath: .ttl
              message: "can only be removed; to begin it again, give the annotation sandglass.dev/renewal a new value"
              rule: '!has(self.ttl) || has(oldSelf.ttl) && self.ttl == oldSelf.ttl'
            - fieldPath: .clock
              message: "is for the type filesystem, since a memory capture never freezes time; remove it"
              rule: '!has(self.clock) || !has(self.clock.pause) || !has(self.type) || self.type == ''filesystem'''
          status:
            default:
              observedGeneration: -1
            description: What has been captured.
            properties:
              capturedAt:
                description: "When it was captured, in real time."
                type: string
              clock:
                description: "The clock in force at the capture: a record, never applied again."
                properties:
                  advancedSeconds:
                    description: "How much of the advance has been skipped, in seconds."
                    type: number
                  at:
                    description: The real instant of the clock's latest change.
                    type: string
                  date:
                    description: The guest's date at the real instant at. It goes on from there at the rate.
                    type: string
                  effectiveOffsetSeconds:
                    description: "The guest's time minus the node's while the sandbox runs, in seconds. Only at the rate 1."
                    type: number
                  ended:
                    description: "True once the clock has run into the year 2262, where it stands."
                    type: boolean
                  follow:
                    description: "The SandboxClock that it follows. While that takes steps, only its own status keeps up."
                    type: string
                  frozenAt:
                    description: "The guest's time, only while it is frozen."
                    type: string
                  frozenSeconds:
                    description: "The total length of the finished frozen pauses since this start, in seconds."
                    type: number
                  offsetSeconds:
                    description: "The offset from the node's clock, in seconds, if the sandbox started with one."
                    type: number
                  pause:
                    description: "What the guest's clocks do during a pause: freeze or continue."
                    type: string
                  rate:
                    description: "How many seconds pass for the guest in a real one, unless it is frozen."
                    type: number
                  start:
                    description: "The guest's date at its start, in UTC, if the sandbox started with one."
                    type: string
                type: object
              conditions:
                description: "Ready, Reconciling and Stalled."
                items:
                  properties:
                    lastTransitionTime:
                      type: string
                    message:
                      type: string
                    observedGeneration:
                      type: integer
                    reason:
                      type: string
                    status:
                      type: string
                    type:
                      type: string
                  type: object
                  required:
                  - type
                  - status
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - type
              cpuFeatures:
                description: The features that a processor needs to restore a memory snapshot.
                type: string
              digest:
                description: The digest by which the data is checked before use.
                type: string
              engine:
                description: The engine that captured it. A memory snapshot restores on no other.
                properties:
                  digest:
                    description: The digest of the engine.
                    type: string
                  version:
                    description: The version of runsc.
                    type: string
                type: object
              expiresAt:
                description: "When the ttl runs out, in real time."
                type: string
              failure:
                description: "Internal: why it has failed."
                properties:
                  message:
                    description: The message for the conditions.
                    type: string
                  reason:
                    description: The reason for the conditions.
                    type: string
                type: object
              guestTime:
                description: The guest's time at the capture.
                type: string
              network:
                description: "The source's network, which a restore has unless it names its own."
                enum:
                - Cluster
                - Internet
                - None
                type: string
              nodeName:
                description: The node that captured it.
                type: string
              observedGeneration:
                default: -1
                description: The generation that this status describes; -1 until the controller has seen one.
                type: integer
              order:
                description: "Internal: what the controller has asked of the node."
                properties:
                  pause:
                    description: "freeze or continue, if it overrides the source's mode for this capture."
                    type: string
                  podName:
                    description: The source's pod.
                    type: string
                  podUid:
                    description: The UID of that pod.
                    type: string
                  type:
                    description: What to save.
                    enum:
                    - filesystem
                    - memory
                    type: string
                type: object
              phase:
                description: Where the snapshot is in its life.
                enum:
                - Capturing
                - Failed
                - Pending
                - Ready
                type: string
              podTemplate:
                description: "The source's pod template, without its node and its clock."
                x-kubernetes-preserve-unknown-fields: true
              renewal:
                description: The latest renewal of the ttl.
                properties:
                  at:
                    description: "When the controller first saw that value, in real time."
                    type: string
                  id:
                    description: The value of the annotation sandglass.dev/renewal.
                    type: string
                type: object
              report:
                description: "Internal: what the node has answered."
                properties:
                  captured:
                    description: What was saved.
                    properties:
                      capturedAt:
                        type: string
                      clock:
                        properties:
                          advancedSeconds:
                            description: "How much of the advance has been skipped, in seconds."
                            type: number
                          at:
                            description: The real instant of the clock's latest change.
                            type: string
                          date:
                            description: The guest's date at the real instant at. It goes on from there at the rate.
                            type: string
                          effectiveOffsetSeconds:
                            description: "The guest's time minus the node's while the sandbox runs, in seconds. Only at the rate 1."
                            type: number
                          ended:
                            description: "True once the clock has run into the year 2262, where it stands."
                            type: boolean
                          follow:
                            description: "The SandboxClock that it follows. While that takes steps, only its own status keeps up."
                            type: string
                          frozenAt:
                            description: "The guest's time, only while it is frozen."
                            type: string
                          frozenSeconds:
                            description: "The total length of the finished frozen pauses since this start, in seconds."
                            type: number
                          offsetSeconds:
                            description: "The offset from the node's clock, in seconds, if the sandbox started with one."
                            type: number
                          pause:
                            description: "What the guest's clocks do during a pause: freeze or continue."
                            type: string
                          rate:
                            description: "How many seconds pass for the guest in a real one, unless it is frozen."
                            type: number
                          start:
                            description: "The guest's date at its start, in UTC, if the sandbox started with one."
                            type: string
                        type: object
                      digest:
                        type: string
                      engine:
                        properties:
                          digest:
                            description: The digest of the engine.
                            type: string
                          version:
                            description: The version of runsc.
                            type: string
                        type: object
                      guestTime:
                        type: string
                      sizeBytes:
                        type: integer
                      storage:
                        type: string
                    type: object
                  failure:
                    description: "Alone: why the capture has failed for good. Beside captured: why its data is lost."
                    properties:
                      message:
                        type: string
                      reason:
                        type: string
                    type: object
                type: object
              sizeBytes:
                description: The size of the data.
                type: integer
              storage:
                description: "Where the data is: Node, where only that node restores it, or Bucket."
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
