groups:
  - name: sandglass
    rules:
      - alert: SandglassControllerDown
        expr: absent(up{job="sandglass-controller"} == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No controller is running, so no Sandbox starts, pauses or expires.
      - alert: SandglassAgentDown
        expr: up{job="sandglass-agent"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The agent on {{ $labels.node }} is down, so sandboxes there cannot start, pause or resume.
      - alert: SandglassNodeNotReady
        expr: sandglass_agent_ready == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.node }} takes no sandboxes. Its annotation sandglass.dev/self-test says why."
      - alert: SandglassReconcilesFailing
        expr: sum(rate(reconciliations_failure_total{job="sandglass-controller"}[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The controller keeps failing to reconcile. Its log has the cause.
      - alert: SandglassCapturesFailing
        expr: sum by (node) (increase(sandglass_agent_captures_seconds_count{outcome="CaptureFailed"}[30m])) > 2
        labels: {severity: warning}
        annotations:
          summary: Snapshots keep failing on {{ $labels.node }}. Look at its disk and at the bucket.
      - alert: SandglassPoolExhausted
        expr: max by (namespace, pool) (sandglass_pool_waiting_leases) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Leases keep waiting for the pool {{ $labels.namespace }}/{{ $labels.pool }}. Read its conditions, or raise its size.
      - alert: SandglassFollowersLag
        expr: max by (namespace, clock) (sandglass_clock_followers - sandglass_clock_synchronized_followers) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Pods lag behind the SandboxClock {{ $labels.namespace }}/{{ $labels.clock }}. Its conditions name them.
