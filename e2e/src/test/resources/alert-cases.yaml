# For promtool. All is well for 20 minutes, and then everything goes wrong.
rule_files: [rules.json]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="sandglass-controller"}', values: 1x20 0x30}
      - {series: 'up{job="sandglass-agent", node="a"}', values: 1x20 0x30}
      - {series: 'sandglass_agent_ready{node="b"}', values: 0x3 1x16 0x30}
      - {series: 'reconciliations_failure_total{job="sandglass-controller"}', values: 0 1x19 2+1x30}
      - {series: 'sandglass_agent_captures_seconds_count{node="b", outcome="CaptureFailed"}', values: 0 1x19 2+1x30}
      - {series: 'sandglass_agent_captures_seconds_count{node="c", outcome="TooLarge"}', values: 0+1x50}
      - {series: 'sandglass_pool_waiting_leases{namespace="n", pool="p"}', values: 9x5 0x14 3x30}
      - {series: 'sandglass_clock_followers{namespace="n", clock="c"}', values: 4x50}
      - {series: 'sandglass_clock_synchronized_followers{namespace="n", clock="c"}', values: 0x3 4x16 2x30}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 20m, exp_samples: []}
      - expr: count by (alertname, node, pool) (ALERTS{alertstate="firing"})
        eval_time: 45m
        exp_samples:
          - {labels: '{alertname="SandglassControllerDown"}', value: 1}
          - {labels: '{alertname="SandglassAgentDown", node="a"}', value: 1}
          - {labels: '{alertname="SandglassNodeNotReady", node="b"}', value: 1}
          - {labels: '{alertname="SandglassReconcilesFailing"}', value: 1}
          - {labels: '{alertname="SandglassCapturesFailing", node="b"}', value: 1}
          - {labels: '{alertname="SandglassPoolExhausted", pool="p"}', value: 1}
          - {labels: '{alertname="SandglassFollowersLag"}', value: 1}
