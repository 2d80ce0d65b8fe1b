# Generated from operator/api by: ./mvnw -pl operator/api test -Dcrds.write
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sandboxes.sandglass.dev
spec:
  group: sandglass.dev
  names:
    kind: Sandbox
    categories:
    - sandglass
    plural: sandboxes
    shortNames:
    - sbx
    singular: sandbox
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].status"
      name: Ready
      type: string
    - jsonPath: .status.clockSummary
      name: Clock
      type: string
    - jsonPath: .status.podName
      name: Pod
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].reason"
      name: Reason
      priority: 1
      type: string
    - jsonPath: .status.nodeName
      name: Node
      priority: 1
      type: string
    - jsonPath: .status.lag
      name: Lag
      type: string
    - jsonPath: .status.waitingEdit
      name: Waiting edit
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A gVisor pod with its own wall clock.
        properties:
          spec:
            description: "What to run, and on which clock."
            properties:
              clock:
                description: "The guest's wall clock, shared by all containers. Without it the guest has the node's."
                properties:
                  advance:
                    anyOf:
                    - type: integer
                    - type: string
                    description: "The total that has been skipped, such as 30d. Raising it skips the difference, and timers that fall due fire. Lowering it sets the date back."
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: "is not a length of time; write one such as 90s, 30m or 7d"
                      rule: "type(self) == int ? self >= 0 : self.matches(r'^[\\s+]*[\\d.Pp]')"
                      messageExpression: "'\"%s\" is not a length of time; write one such as 90s, 30m or 7d'.format([self])"
                    - message: "has months, a bare M or ISO 8601 years, which are ambiguous; write days (30d, P30D) or minutes (30m)"
                      rule: "type(self) == int || !self.matches(r'^[^Pp]*\\d\\s*M(\\PL|$)|(?i:\\d\\s*mo|^\\PL*P[^T]*\\d[YM])')"
                      messageExpression: "'\"%s\" has months, a bare M or ISO 8601 years, which are ambiguous; write days (30d, P30D) or minutes (30m)'.format([self])"
                  follow:
                    description: "The SandboxClock to follow, in this namespace. It goes with no other option but timeZone."
                    maxLength: 64
                    type: string
                    x-kubernetes-validations:
                    - message: cannot name a SandboxClock; write the name of one in the same namespace
                      rule: "self.trim().lowerAscii().matches('^[a-z0-9]([-.a-z0-9]{0,61}[a-z0-9])?$')"
                      messageExpression: "'\"%s\" cannot name a SandboxClock; write the name of one in the same namespace'.format([self])"
                  offset:
                    anyOf:
                    - type: integer
                    - type: string
                    description: "The guest's distance from the node's clock, within 146 years: whole seconds (-2592000), any seconds in quotes (\"-0.25\"), the units y (365 d), w, d, h, m, s and ms (-400d, +1h30m), or ISO 8601 without years and months (-P400D)."
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: "is not a duration with at most one sign; write seconds (3600), units (-400d, -1h30m) or ISO 8601 (-P400D)"
                      rule: "type(self) == int || self.matches(r'(?i)^\\s*[+-]?\\s*([\\d.]+(e[+-]?\\d\\d?)?|([\\d.]+\\s*[a-z]+\\s*)+|P(T?[\\d.,]+[YMWDHS])+)\\s*$')"
                      messageExpression: "'\"%s\" is not a duration with at most one sign; write seconds (3600), units (-400d, -1h30m) or ISO 8601 (-P400D)'.format([self])"
                    - message: "has months, a bare M or ISO 8601 years, which are ambiguous; write days (30d, P30D) or minutes (30m)"
                      rule: "type(self) == int || !self.matches(r'^[^Pp]*\\d\\s*M(\\PL|$)|(?i:\\d\\s*mo|^\\PL*P[^T]*\\d[YM])')"
                      messageExpression: "'\"%s\" has months, a bare M or ISO 8601 years, which are ambiguous; write days (30d, P30D) or minutes (30m)'.format([self])"
                    - message: "has an unknown unit; write y, w, d, h, m, s or ms, such as 1h30m"
                      rule: type(self) == int || self.matches(r'(?i)^\W*\pL|^(\PL+(y(ea)?r?s?|w(ee)?k?s?|d(ays?)?|h(ou)?r?s?|m(in(ute)?|o\pL*)?s?|(m|milli)?s(ec(ond)?s?)?|e))*\PL*$')
                      messageExpression: "'\"%s\" has an unknown unit; write y, w, d, h, m, s or ms, such as 1h30m'.format([self])"
                    - message: "is beyond 146 years; write at most 146y, or 4607409600 seconds"
                      rule: "type(self) == int ? self >= -4607409600 && self <= 4607409600 : !self.matches(r'^[^.\\d]*\\d') || double(self.find(r'\\d+')) * (self.matches(r'^\\D*[\\d. ]+[yY]') ? 31536000.0 : self.matches(r'^\\D*[\\d. ]+[wW]') ? 604800.0 : self.matches(r'^\\D*[\\d. ]+[dD]') ? 86400.0 : self.matches('[mMeE]') ? 0.0 : 1.0) <= 4607409600.0"
                      messageExpression: "'\"%s\" is beyond 146 years; write at most 146y, or 4607409600 seconds'.format([self])"
                  onRestore:
                    description: "The date after a restore, or a start after a stop: Restart (the default) begins the clock anew; Continue goes on from the date of the capture."
                    maxLength: 64
                    type: string
                    x-kubernetes-validations:
                    - message: is unknown; write Restart or Continue
                      rule: "self.trim().lowerAscii() in ['restart', 'continue']"
                      messageExpression: "'\"%s\" is unknown; write Restart or Continue'.format([self])"
                  pause:
                    description: "What the guest's clocks do during a pause: freeze (the default) or continue."
                    maxLength: 64
                    type: string
                    x-kubernetes-validations:
                    - message: is not a pause mode; write freeze or continue
                      rule: "self.trim().lowerAscii() in ['freeze', 'continue']"
                      messageExpression: "'\"%s\" is not a pause mode; write freeze or continue'.format([self])"
                  rate:
                    description: "How many seconds pass for the guest in a real one, from 0 to 86400; the default is 1. An edit acts at once, and never moves the date."
                    x-kubernetes-preserve-unknown-fields: true
                    minimum: 0
                    maximum: 86400
                    pattern: "^\\s*\\+?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d+)?\\s*$"
                  reset:
                    anyOf:
                    - type: integer
                    - type: string
                    description: Any short text. A new value puts the running clock back to its beginning.
                    x-kubernetes-int-or-string: true
                  start:
                    description: "The date at which the clock begins, from 1970 to 2116: ISO 8601 with a time zone, such as 2025-03-01T09:00:00Z. With a sandbox's timeZone it may be a local time."
                    maxLength: 64
                    type: string
                    x-kubernetes-validations:
                    - message: is not an ISO 8601 date and time; write a date such as "2025-03-01T09:00:00Z"
                      rule: "self.matches(r'(?i)^\\s*\\d{4}-?\\d\\d-?\\d\\d((T| +)\\d\\d:?\\d\\d(:?\\d\\d([.,]\\d+)?)?( *(Z|UTC|[+-]\\d\\d(:?\\d\\d)?))?)?\\s*$')"
                      messageExpression: "'\"%s\" is not an ISO 8601 date and time; write a date such as \"2025-03-01T09:00:00Z\"'.format([self])"
                    - message: is an impossible date; write a date such as "2025-03-01T09:00:00Z"
                      rule: "!self.matches(r'(?i)^\\s*\\d{4}-?\\d\\d-?\\d\\d((T| +)\\d\\d:?\\d\\d(:?\\d\\d([.,]\\d+)?)?( *(Z|UTC|[+-]\\d\\d(:?\\d\\d)?))?)?\\s*$') || self.matches(r'(?i)^\\s*(\\d{4}-?((0[1-9]|1[0-2])-?(0[1-9]|1\\d|2[0-8])|(0[13-9]|1[0-2])-?(29|30)|(0[13578]|1[02])-?31)|(\\d\\d(0[48]|[2468][048]|[13579][26])|2000)-?02-?29)((T| +)([01]\\d|2[0-3]):?[0-5]\\d(:?[0-5]\\d([.,]\\d+)?)?( *(Z|UTC|[+-]((0\\d|1[0-7])(:?[0-5]\\d)?|18(:?00)?)))?)?\\s*$')"
                      messageExpression: "'\"%s\" is an impossible date; write a date such as \"2025-03-01T09:00:00Z\"'.format([self])"
                    - message: "is outside the years 1970 to 2116, in UTC; write a date such as \"2025-03-01T09:00:00Z\""
                      rule: "!self.matches(r'(?i)^\\s*(\\d{4}-?((0[1-9]|1[0-2])-?(0[1-9]|1\\d|2[0-8])|(0[13-9]|1[0-2])-?(29|30)|(0[13578]|1[02])-?31)|(\\d\\d(0[48]|[2468][048]|[13579][26])|2000)-?02-?29)((T| +)([01]\\d|2[0-3]):?[0-5]\\d(:?[0-5]\\d([.,]\\d+)?)?( *(Z|UTC|[+-]((0\\d|1[0-7])(:?[0-5]\\d)?|18(:?00)?)))?)?\\s*$') || (self.matches(r'^[12]\\d{3}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d(\\.\\d+)?(Z|[+-]\\d\\d:\\d\\d)$') ? timestamp(self) >= timestamp('1970-01-01T00:00:00Z') && timestamp(self) < timestamp('2117-01-01T00:00:00Z') : self.matches(r'^\\s*(19[7-9]|20|210|211[0-6]|1969-?12-?31.*-|2117-?01-?01.*\\+)'))"
                      messageExpression: "'\"%s\" is outside the years 1970 to 2116, in UTC; write a date such as \"2025-03-01T09:00:00Z\"'.format([self])"
                  step:
                    anyOf:
                    - type: integer
                    - type: string
                    description: "Skips an advance this much at a time, such as 1m, and lets the guest finish its work after each."
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: "is not a length of time; write one such as 90s, 30m or 7d"
                      rule: "type(self) == int ? self >= 0 : self.matches(r'^[\\s+]*[\\d.Pp]')"
                      messageExpression: "'\"%s\" is not a length of time; write one such as 90s, 30m or 7d'.format([self])"
                    - message: "has months, a bare M or ISO 8601 years, which are ambiguous; write days (30d, P30D) or minutes (30m)"
                      rule: "type(self) == int || !self.matches(r'^[^Pp]*\\d\\s*M(\\PL|$)|(?i:\\d\\s*mo|^\\PL*P[^T]*\\d[YM])')"
                      messageExpression: "'\"%s\" has months, a bare M or ISO 8601 years, which are ambiguous; write days (30d, P30D) or minutes (30m)'.format([self])"
                  stepTimeout:
                    anyOf:
                    - type: integer
                    - type: string
                    description: The real time that a guest gets for each step if it never idles. The default is 1s.
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: "is not a length of time; write one such as 90s, 30m or 7d"
                      rule: "type(self) == int ? self >= 0 : self.matches(r'^[\\s+]*[\\d.Pp]')"
                      messageExpression: "'\"%s\" is not a length of time; write one such as 90s, 30m or 7d'.format([self])"
                    - message: "has months, a bare M or ISO 8601 years, which are ambiguous; write days (30d, P30D) or minutes (30m)"
                      rule: "type(self) == int || !self.matches(r'^[^Pp]*\\d\\s*M(\\PL|$)|(?i:\\d\\s*mo|^\\PL*P[^T]*\\d[YM])')"
                      messageExpression: "'\"%s\" has months, a bare M or ISO 8601 years, which are ambiguous; write days (30d, P30D) or minutes (30m)'.format([self])"
                  timeZone:
                    description: "The guest's time zone, such as Europe/Berlin. It sets TZ and /etc/localtime at a start."
                    maxLength: 64
                    type: string
                    x-kubernetes-validations:
                    - message: is not a time zone; write a name such as Europe/Berlin or UTC
                      rule: "self.matches(r'^\\s*[A-Za-z][\\w/+-]*\\s*$')"
                      messageExpression: "'\"%s\" is not a time zone; write a name such as Europe/Berlin or UTC'.format([self])"
                type: object
                x-kubernetes-preserve-unknown-fields: true
                x-kubernetes-validations:
                - message: "offset and start are both set; keep one, such as offset: -30d"
                  rule: '!(has(self.offset) && has(self.start))'
                - fieldPath: .follow
                  message: goes with no other clock option but the time zone; set the others on the SandboxClock
                  rule: "!has(self.follow) || size(dyn(self)) == (has(self.timeZone) ? 2 : 1)"
                - message: "has an unknown key; write offset, start, pause, rate, advance, step, stepTimeout, reset, onRestore, timeZone or follow"
                  messageExpression: "'%s has an unknown key; write offset, start, pause, rate, advance, step, stepTimeout, reset, onRestore, timeZone or follow'.format([optional.of(dyn(self))].map(clock, clock.value()))"
                  rule: "size(dyn(self)) == (has(self.offset) ? 1 : 0) + (has(self.start) ? 1 : 0) + (has(self.pause) ? 1 : 0) + (has(dyn(self).rate) ? 1 : 0) + (has(self.advance) ? 1 : 0) + (has(self.step) ? 1 : 0) + (has(self.stepTimeout) ? 1 : 0) + (has(self.reset) ? 1 : 0) + (has(self.onRestore) ? 1 : 0) + (has(self.timeZone) ? 1 : 0) + (has(self.follow) ? 1 : 0)"
                - fieldPath: .start
                  message: "has no time zone; write a date such as \"2025-03-01T09:00:00Z\" or add an offset such as +02:00, or set timeZone"
                  messageExpression: "'\"%s\" has no time zone; write a date such as \"2025-03-01T09:00:00Z\" or add an offset such as +02:00, or set timeZone'.format([self.start])"
                  rule: "!has(self.start) || has(self.timeZone) || !self.start.matches(r'(?i)^\\s*\\d{4}-?\\d\\d-?\\d\\d((T| +)\\d\\d:?\\d\\d(:?\\d\\d([.,]\\d+)?)?)?\\s*$')"
              command:
                description: Replaces the image's entrypoint and arguments. Not with podTemplate.
                items:
                  type: string
                type: array
              deleteAfterFinished:
                anyOf:
                - type: integer
                - type: string
                description: "Deletes the Sandbox this long after it has completed, failed or expired, such as 0s. Leave it out under GitOps, which would create the Sandbox again."
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - message: "is not a length of time; write one such as 90s, 30m or 7d"
                  rule: "type(self) == int ? self >= 0 : self.matches(r'^[\\s+]*[\\d.Pp]')"
                - message: "has months, a bare M or ISO 8601 years, which are ambiguous; write days (30d, P30D) or minutes (30m)"
                  rule: "type(self) == int || !self.matches(r'^[^Pp]*\\d\\s*M(\\PL|$)|(?i:\\d\\s*mo|^\\PL*P[^T]*\\d[YM])')"
              env:
                description: The container's environment variables. Not with podTemplate.
                items:
                  properties:
                    name:
                      type: string
                    value:
                      type: string
                    valueFrom:
                      properties:
                        configMapKeyRef:
                          properties:
                            key:
                              type: string
                            name:
                              type: string
                            optional:
                              type: boolean
                          type: object
                        fieldRef:
                          properties:
                            apiVersion:
                              type: string
                            fieldPath:
                              type: string
                          type: object
                        fileKeyRef:
                          properties:
                            key:
                              type: string
                            optional:
                              type: boolean
                            path:
                              type: string
                            volumeName:
                              type: string
                          type: object
                        resourceFieldRef:
                          properties:
                            containerName:
                              type: string
                            divisor:
                              anyOf:
                              - type: integer
                              - type: string
                              x-kubernetes-int-or-string: true
                            resource:
                              type: string
                          type: object
                        secretKeyRef:
                          properties:
                            key:
                              type: string
                            name:
                              type: string
                            optional:
                              type: boolean
                          type: object
                      type: object
                  type: object
                type: array
              from:
                description: "Where to start from, in place of image. It cannot be changed."
                properties:
                  pool:
                    description: A SandboxPool in this namespace. The Sandbox leases one of its members.
                    maxLength: 63
                    minLength: 1
                    type: string
                  sandbox:
                    description: "A Sandbox in this namespace. This one starts as a copy of it, memory included, once it is Ready."
                    maxLength: 63
                    minLength: 1
                    type: string
                  snapshot:
                    description: A SandboxSnapshot in this namespace. The Sandbox waits until it is Ready.
                    maxLength: 253
                    minLength: 1
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
                x-kubernetes-validations:
                - message: "needs exactly one of snapshot, pool and sandbox, such as from: {snapshot: NAME}"
                  rule: "(has(self.snapshot) ? 1 : 0) + (has(self.pool) ? 1 : 0) + (has(self.sandbox) ? 1 : 0) == 1"
              image:
                description: "The image of the sandbox's one container, main. Its stdin is held open, so that a shell or an interpreter stays up, and its exit ends the sandbox."
                minLength: 1
                type: string
              network:
                description: "Cluster is the pod's network. None is loopback only, whatever the CNI. Internet is DNS and public addresses, if the CNI enforces NetworkPolicies. The default is Cluster, or that of the source in from."
                enum:
                - Cluster
                - Internet
                - None
                type: string
              nodeSelector:
                additionalProperties:
                  type: string
                description: Labels that the pod's node must have. Not with podTemplate.
                type: object
              onPodLost:
                description: "What follows when the pod is deleted or evicted, or its node is gone: Replace (the default) starts anew from the spec; Fail ends the Sandbox. A lease always fails."
                enum:
                - Fail
                - Replace
                type: string
              podTemplate:
                description: "A whole pod, in place of image. It gets no ServiceAccount token and no service links unless it asks for them."
                properties:
                  metadata:
                    description: The pod's labels and annotations.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: The pod's annotations.
                        maxProperties: 256
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: The pod's labels.
                        maxProperties: 256
                        type: object
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    x-kubernetes-validations:
                    - fieldPath: .labels
                      message: "dev.gvisor.* and sandglass.dev/* keys are reserved; remove them, and set spec.clock or spec.network"
                      rule: "!has(self.labels) || !self.labels.exists(k, k.startsWith('dev.gvisor.') || k.startsWith('sandglass.dev/'))"
                    - fieldPath: .annotations
                      message: "dev.gvisor.* and sandglass.dev/* keys are reserved; remove them, and set spec.clock or spec.network"
                      rule: "!has(self.annotations) || !self.annotations.exists(k, k.startsWith('dev.gvisor.') || k.startsWith('sandglass.dev/'))"
                  spec:
                    description: A pod's spec; see kubectl explain pod.spec.
                    properties:
                      containers:
                        description: The pod's containers.
                        items:
                          properties:
                            image:
                              description: The container's image.
                              type: string
                            name:
                              description: The container's name.
                              type: string
                            securityContext:
                              description: The container's security options.
                              properties:
                                privileged:
                                  description: Refused if true.
                                  type: boolean
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              x-kubernetes-validations:
                              - fieldPath: .privileged
                                message: "would give the sandbox the node's devices; remove it, and add the capabilities that it needs"
                                rule: '!has(self.privileged) || !self.privileged'
                          required:
                          - image
                          - name
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        maxItems: 64
                        minItems: 1
                        type: array
                      hostIPC:
                        description: Refused if true.
                        type: boolean
                      hostNetwork:
                        description: Refused if true.
                        type: boolean
                      hostPID:
                        description: Refused if true.
                        type: boolean
                      initContainers:
                        description: The pod's init containers.
                        items:
                          properties:
                            image:
                              description: The container's image.
                              type: string
                            name:
                              description: The container's name.
                              type: string
                            securityContext:
                              description: The container's security options.
                              properties:
                                privileged:
                                  description: Refused if true.
                                  type: boolean
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              x-kubernetes-validations:
                              - fieldPath: .privileged
                                message: "would give the sandbox the node's devices; remove it, and add the capabilities that it needs"
                                rule: '!has(self.privileged) || !self.privileged'
                          required:
                          - image
                          - name
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        maxItems: 64
                        type: array
                      runtimeClassName:
                        description: Always gvisor-sandglass; may be left out.
                        type: string
                    required:
                    - containers
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    x-kubernetes-validations:
                    - fieldPath: .hostNetwork
                      message: would share a namespace with the node; remove it
                      rule: '!has(self.hostNetwork) || !self.hostNetwork'
                    - fieldPath: .hostPID
                      message: would share a namespace with the node; remove it
                      rule: '!has(self.hostPID) || !self.hostPID'
                    - fieldPath: .hostIPC
                      message: would share a namespace with the node; remove it
                      rule: '!has(self.hostIPC) || !self.hostIPC'
                    - fieldPath: .runtimeClassName
                      message: "would ignore the clock; remove it, or write gvisor-sandglass"
                      rule: '!has(self.runtimeClassName) || self.runtimeClassName == ''gvisor-sandglass'''
                required:
                - spec
                type: object
                x-kubernetes-preserve-unknown-fields: true
              ports:
                description: "Gives the Sandbox a Service of its name, with these ports. An edit acts at once. On a lease it replaces the pool's."
                items:
                  properties:
                    name:
                      description: Its name in the Service. The default is like tcp-80.
                      maxLength: 63
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                      type: string
                    port:
                      description: The Service's port.
                      maximum: 65535.0
                      minimum: 1.0
                      type: integer
                    protocol:
                      description: TCP (the default) or UDP.
                      enum:
                      - TCP
                      - UDP
                      type: string
                    targetPort:
                      description: "The port on which the guest listens, if it is another."
                      maximum: 65535.0
                      minimum: 1.0
                      type: integer
                  required:
                  - port
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                maxItems: 32
                type: array
              resources:
                description: The container's requests and limits. Not with podTemplate.
                properties:
                  claims:
                    items:
                      properties:
                        name:
                          type: string
                        request:
                          type: string
                      type: object
                    type: array
                  limits:
                    additionalProperties:
                      x-kubernetes-preserve-unknown-fields: true
                    type: object
                  requests:
                    additionalProperties:
                      x-kubernetes-preserve-unknown-fields: true
                    type: object
                type: object
              saveOnStop:
                description: "What Stopped saves for the next start: filesystem (the default), memory or none."
                enum:
                - filesystem
                - memory
                - none
                type: string
              saveOnce:
                description: "Overrides saveOnStop for one stop. Set it in the same edit as state: Stopped. It is used up as soon as the state is another."
                properties:
                  id:
                    description: "Any text that is new for this stop, such as the time."
                    maxLength: 64
                    minLength: 1
                    type: string
                  type:
                    description: "What to save: filesystem, memory or none."
                    enum:
                    - filesystem
                    - memory
                    - none
                    type: string
                required:
                - id
                - type
                type: object
                x-kubernetes-preserve-unknown-fields: true
              startTimeout:
                anyOf:
                - type: integer
                - type: string
                description: "Fails the Sandbox if a start has not become ready in this time, such as 5m."
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - message: "is not a length of time; write one such as 90s, 30m or 7d"
                  rule: "type(self) == int ? self >= 0 : self.matches(r'^[\\s+]*[\\d.Pp]')"
                - message: "has months, a bare M or ISO 8601 years, which are ambiguous; write days (30d, P30D) or minutes (30m)"
                  rule: "type(self) == int || !self.matches(r'^[^Pp]*\\d\\s*M(\\PL|$)|(?i:\\d\\s*mo|^\\PL*P[^T]*\\d[YM])')"
              state:
                description: "Running (the default); Paused, which keeps the sandbox in memory; or Stopped, which saves it and releases its pod."
                enum:
                - Paused
                - Running
                - Stopped
                type: string
              tolerations:
                description: The pod's tolerations. Not with podTemplate.
                items:
                  properties:
                    effect:
                      type: string
                    key:
                      type: string
                    operator:
                      type: string
                    tolerationSeconds:
                      type: integer
                    value:
                      type: string
                  type: object
                type: array
              ttl:
                anyOf:
                - type: integer
                - type: string
                description: "Ends the Sandbox as Expired this long after its first readiness, such as 30m. It counts real time, pauses and stops included, and saves nothing. Each new value of the annotation sandglass.dev/renewal makes it begin again."
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - message: "is not a length of time; write one such as 90s, 30m or 7d"
                  rule: "type(self) == int ? self >= 0 : self.matches(r'^[\\s+]*[\\d.Pp]')"
                - message: "has months, a bare M or ISO 8601 years, which are ambiguous; write days (30d, P30D) or minutes (30m)"
                  rule: "type(self) == int || !self.matches(r'^[^Pp]*\\d\\s*M(\\PL|$)|(?i:\\d\\s*mo|^\\PL*P[^T]*\\d[YM])')"
              updatePolicy:
                description: "When an edit of the pod's fields, or of the clock's offset, start, pause or follow, takes effect: OnNextStart (the default) leaves the sandbox running with UpToDate=False; Recreate restarts it at once; InPlace sets the running clock, and lets other edits wait."
                enum:
                - InPlace
                - OnNextStart
                - Recreate
                type: string
              volumeClaimTemplates:
                description: "Volumes that outlive a stop or a lost pod, and are deleted with the Sandbox. It cannot be changed."
                items:
                  properties:
                    metadata:
                      description: The claim's metadata.
                      properties:
                        annotations:
                          additionalProperties:
                            type: string
                          description: The claim's annotations.
                          type: object
                        labels:
                          additionalProperties:
                            type: string
                          description: The claim's labels.
                          type: object
                        name:
                          description: The volume's name in the pod. The claim is named NAME-SANDBOX.
                          maxLength: 63
                          pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                          type: string
                      required:
                      - name
                      type: object
                    mountPath:
                      description: "Where the first container has it. The default is /NAME, unless a container of the template mounts the volume NAME."
                      maxLength: 4096
                      pattern: ^/.+$
                      type: string
                    spec:
                      description: As in a PersistentVolumeClaim. The default of accessModes is ReadWriteOnce.
                      properties:
                        accessModes:
                          items:
                            type: string
                          type: array
                        dataSource:
                          properties:
                            apiGroup:
                              type: string
                            kind:
                              type: string
                            name:
                              type: string
                          type: object
                        dataSourceRef:
                          properties:
                            apiGroup:
                              type: string
                            kind:
                              type: string
                            name:
                              type: string
                            namespace:
                              type: string
                          type: object
                        resources:
                          properties:
                            limits:
                              additionalProperties:
                                anyOf:
                                - type: integer
                                - type: string
                                x-kubernetes-int-or-string: true
                              type: object
                            requests:
                              additionalProperties:
                                anyOf:
                                - type: integer
                                - type: string
                                x-kubernetes-int-or-string: true
                              type: object
                          type: object
                        selector:
                          properties:
                            matchExpressions:
                              items:
                                properties:
                                  key:
                                    type: string
                                  operator:
                                    type: string
                                  values:
                                    items:
                                      type: string
                                    type: array
                                type: object
                              type: array
                            matchLabels:
                              additionalProperties:
                                type: string
                              type: object
                          type: object
                        storageClassName:
                          type: string
                        volumeAttributesClassName:
                          type: string
                        volumeMode:
                          type: string
                        volumeName:
                          type: string
                      type: object
                  required:
                  - metadata
                  - spec
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                maxItems: 16
                type: array
            type: object
            x-kubernetes-preserve-unknown-fields: true
            x-kubernetes-validations:
            - message: "needs exactly one of image, podTemplate and from, such as image: busybox:stable"
              rule: "(has(self.image) ? 1 : 0) + (has(self.podTemplate) ? 1 : 0) + (has(self.from) ? 1 : 0) == 1"
            - fieldPath: .from
              message: is immutable; create another Sandbox
              rule: "has(self.from) ? has(oldSelf.from) && self.from == oldSelf.from : !has(oldSelf.from)"
            - fieldPath: .volumeClaimTemplates
              message: "is immutable; to enlarge a volume, edit its PersistentVolumeClaim"
              rule: "has(self.volumeClaimTemplates) ? has(oldSelf.volumeClaimTemplates) && self.volumeClaimTemplates == oldSelf.volumeClaimTemplates : !has(oldSelf.volumeClaimTemplates)"
            - fieldPath: .volumeClaimTemplates
              message: "does not go with from.pool, whose members have already started; use image or from.snapshot"
              rule: '!has(self.from) || !has(self.from.pool) || !has(self.volumeClaimTemplates)'
            - message: "command, env, resources, nodeSelector and tolerations go with image or from; move them into podTemplate.spec"
              rule: '!has(self.podTemplate) || !(has(self.command) || has(self.env) || has(self.resources) || has(self.nodeSelector) || has(self.tolerations))'
            - fieldPath: .clock
              message: "has timeZone or onRestore, which act at a start, but a lease's member has started; set them on the pool"
              rule: '!has(self.from) || !has(self.from.pool) || !has(self.clock) || !has(self.clock.timeZone) && !has(self.clock.onRestore)'
            - message: "command, env, resources, nodeSelector, tolerations and network do not go with from.pool, whose members have already started; set them on the pool"
              rule: '!has(self.from) || !has(self.from.pool) || !(has(self.command) || has(self.env) || has(self.resources) || has(self.nodeSelector) || has(self.tolerations) || has(self.network))'
            - fieldPath: .state
              message: "Stopped does not go with from.pool, because a lease has one member for life; write Paused, or take a SandboxSnapshot and delete the lease"
              rule: '!has(self.from) || !has(self.from.pool) || !has(self.state) || self.state != ''Stopped'''
          status:
            default:
              starts: 0
              observedGeneration: -1
            description: What the controller has seen.
            properties:
              clock:
                description: "The clock that the node has applied and read back. Absent without clock options, and until the node has reported."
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
              clockSummary:
                description: "The applied clock in short, for kubectl get: an offset, a start date, or node, and then any advance and rate."
                type: string
              conditions:
                description: "Ready, Reconciling, Stalled, ClockApplied, Paused and UpToDate."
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
              container:
                description: "That pod's container, if it has only one."
                type: string
              exitCode:
                description: "Once finished: the exit code of the first container that failed, or 0."
                type: integer
              expiresAt:
                description: "When the ttl runs out, in real time."
                type: string
              finishedAt:
                description: "When the Sandbox completed, failed or expired, in real time."
                type: string
              lag:
                description: "How far freezes have set the guest back, for kubectl get: clock.frozenSeconds in short."
                type: string
              lifecycle:
                description: "Internal: what else the controller remembers."
                properties:
                  cause:
                    description: "Why the Sandbox has finished, or why its pod is being replaced."
                    properties:
                      message:
                        description: The message for the conditions.
                        type: string
                      reason:
                        description: The reason for the conditions.
                        type: string
                    type: object
                  clockMismatch:
                    description: Whether the node has applied another clock or network than the start asked for.
                    type: boolean
                  podLost:
                    description: Whether the Sandbox has failed because its pod was lost.
                    type: boolean
                  refusedSince:
                    description: "Since when the pod or the save could not be created, in real time."
                    type: string
                  usedSaveOnce:
                    description: The id of the saveOnce whose stop is over.
                    type: string
                type: object
              nodeName:
                description: The pod's node.
                type: string
              observedGeneration:
                default: -1
                description: The generation that this status describes; -1 until the controller has seen one.
                type: integer
              phase:
                description: Where the Sandbox is in its life.
                enum:
                - Completed
                - Expired
                - Failed
                - Paused
                - Pending
                - Running
                - Stopped
                type: string
              podIP:
                description: The pod's address.
                type: string
              podName:
                description: "The pod, for kubectl exec, logs and cp. Absent between starts."
                type: string
              podUid:
                description: The UID of the pod of the latest start.
                type: string
              readyAt:
                description: "When the Sandbox was first ready, in real time."
                type: string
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
              restored:
                description: "How the guest's date jumped when this start, or a lease's member, was restored."
                properties:
                  guestTimeAtCapture:
                    description: The guest's date when the snapshot was captured.
                    type: string
                  jumpSeconds:
                    description: "The guest's date at the restore minus that at the capture, in whole seconds."
                    type: integer
                  snapshot:
                    description: "The SandboxSnapshot, which may have been deleted since."
                    type: string
                type: object
              restoring:
                description: The SandboxSnapshot that this start is reading. Its deletion waits meanwhile.
                type: string
              resumesSave:
                description: True from a stop until a start has restored savedSnapshot and become ready.
                type: boolean
              revision:
                description: A digest of the clock and the pod's fields as they were at the latest start.
                type: string
              sandboxId:
                description: The container runtime's ID of the sandbox in which that pod's containers first ran.
                type: string
              savedSnapshot:
                description: The SandboxSnapshot that the latest stop saved. The Sandbox owns it.
                type: string
              saving:
                description: "The SandboxSnapshot that a stop is saving to, until the stop ends or is called off."
                type: string
              startingSince:
                description: "Since when a start has been waiting to become ready, in real time."
                type: string
              starts:
                description: How many pods the Sandbox has had.
                type: integer
              takesCommands:
                description: "True in the moment before Ready, once the node has applied the clock and started the pod's only container, if that has no probe or hook. Commands run already, but the pod may still lack its address and logs."
                type: boolean
              templateRevision:
                description: The same of only those fields whose edit would discard a save.
                type: string
              ticket:
                description: "While a lease waits: its rank among those created in the same second, lowest first."
                type: integer
              waitingEdit:
                description: "What waits for the next start, for kubectl get: the new clock, pod for any other field, or spec once the pod has gone."
                type: string
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: metadata.name goes into a label of the pod; shorten it to 63 characters
          rule: size(self.metadata.name) <= 63
    served: true
    storage: true
    subresources:
      status: {}
