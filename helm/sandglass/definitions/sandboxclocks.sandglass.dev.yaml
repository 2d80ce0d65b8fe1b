# Generated from operator/api by: ./mvnw -pl operator/api test -Dcrds.write
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sandboxclocks.sandglass.dev
spec:
  group: sandglass.dev
  names:
    kind: SandboxClock
    categories:
    - sandglass
    plural: sandboxclocks
    shortNames:
    - sbxclock
    singular: sandboxclock
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].status"
      name: Ready
      type: string
    - jsonPath: .status.clockSummary
      name: Clock
      type: string
    - jsonPath: .status.followers
      name: Followers
      type: integer
    - jsonPath: .status.synchronized
      name: Synchronized
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].reason"
      name: Reason
      priority: 1
      type: string
    - jsonPath: .status.date
      name: Date
      priority: 1
      type: string
    - jsonPath: .status.at
      name: At
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: "One clock for many pods, which agree on the date and move through time together."
        properties:
          spec:
            description: "The date, and how it moves. Every edit acts at once, on all followers."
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
              ttl:
                anyOf:
                - type: integer
                - type: string
                description: "Deletes the clock this long after its creation, such as 7d. Each new value of the annotation sandglass.dev/renewal makes it begin again."
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - message: "is not a length of time; write one such as 90s, 30m or 7d"
                  rule: "type(self) == int ? self >= 0 : self.matches(r'^[\\s+]*[\\d.Pp]')"
                  messageExpression: "'\"%s\" is not a length of time; write one such as 90s, 30m or 7d'.format([self])"
                - message: "has months, a bare M or ISO 8601 years, which are ambiguous; write days (30d, P30D) or minutes (30m)"
                  rule: "type(self) == int || !self.matches(r'^[^Pp]*\\d\\s*M(\\PL|$)|(?i:\\d\\s*mo|^\\PL*P[^T]*\\d[YM])')"
                  messageExpression: "'\"%s\" has months, a bare M or ISO 8601 years, which are ambiguous; write days (30d, P30D) or minutes (30m)'.format([self])"
            type: object
            x-kubernetes-preserve-unknown-fields: true
            x-kubernetes-validations:
            - message: "offset and start are both set; keep one, such as offset: -30d"
              rule: '!(has(self.offset) && has(self.start))'
            - message: "has an unknown key; write offset, start, rate, advance, step, stepTimeout, reset or ttl"
              messageExpression: "'%s has an unknown key; write offset, start, rate, advance, step, stepTimeout, reset or ttl'.format([optional.of(dyn(self))].map(clock, clock.value()))"
              rule: "size(dyn(self)) == (has(self.offset) ? 1 : 0) + (has(self.start) ? 1 : 0) + (has(dyn(self).rate) ? 1 : 0) + (has(self.advance) ? 1 : 0) + (has(self.step) ? 1 : 0) + (has(self.stepTimeout) ? 1 : 0) + (has(self.reset) ? 1 : 0) + (has(self.ttl) ? 1 : 0)"
            - fieldPath: .start
              message: has no time zone; write a date such as "2025-03-01T09:00:00Z" or add an offset such as +02:00
              messageExpression: "'\"%s\" has no time zone; write a date such as \"2025-03-01T09:00:00Z\" or add an offset such as +02:00'.format([self.start])"
              rule: "!has(self.start) || !self.start.matches(r'(?i)^\\s*\\d{4}-?\\d\\d-?\\d\\d((T| +)\\d\\d:?\\d\\d(:?\\d\\d([.,]\\d+)?)?)?\\s*$')"
          status:
            default:
              nodes: {}
              observedGeneration: -1
              conditions: []
            description: "Where the clock is, and whether its followers are there too."
            properties:
              advancedSeconds:
                description: "How much of the advance has been skipped, in seconds."
                type: number
              at:
                description: The real instant of the latest set or change of rate.
                type: string
              clockSummary:
                description: "The offset, the start date or node, and then any advance and rate."
                type: string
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
              date:
                description: The clock's date at the real instant at. It goes on from there at the rate.
                type: string
              expiresAt:
                description: "When the ttl runs out, in real time."
                type: string
              followers:
                description: How many running pods follow the clock.
                type: integer
              nodes:
                additionalProperties:
                  properties:
                    advanced:
                      type: integer
                    followers:
                      type: integer
                    heldAt:
                      maxLength: 64
                      type: string
                    lagging:
                      type: integer
                    order:
                      type: integer
                    pods:
                      items:
                        type: string
                      maxItems: 10
                      type: array
                    problem:
                      maxLength: 2048
                      type: string
                    quiet:
                      type: boolean
                    round:
                      type: integer
                  type: object
                description: "Internal: what each node with followers has answered."
                type: object
              observedGeneration:
                default: -1
                description: The generation that this status describes; -1 until the controller has seen one.
                type: integer
              order:
                description: "Internal: what the controller asks of the nodes."
                properties:
                  advance:
                    type: integer
                  advanced:
                    type: integer
                  at:
                    type: string
                  awaitedFrom:
                    type: integer
                  base:
                    type: string
                  beginning:
                    type: string
                  holds:
                    type: boolean
                  issuedAt:
                    type: string
                  number:
                    type: integer
                  rateMillionths:
                    type: integer
                  reset:
                    type: string
                  sets:
                    type: integer
                  step:
                    type: integer
                  stepTimeout:
                    type: integer
                type: object
              rate:
                description: How many seconds pass on the clock in a real one.
                type: number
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
              synchronized:
                description: How many of them have the latest edit.
                type: integer
              writtenAt:
                description: "Internal: when the controller last wrote this status."
                type: string
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: metadata.name is too long; write at most 63 characters
          rule: size(self.metadata.name) <= 63
    served: true
    storage: true
    subresources:
      status: {}
