# Example alerts for Callward. docs/operations.md says what each metric means.
groups:
  - name: callward
    rules:
      # Needs no job name. An instance that has left service discovery has no `up`, and does not alert.
      - alert: CallwardServiceDown
        expr: max_over_time(callward_build_info[1d]) and on (job, instance) (up == 0)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.component }} at {{ $labels.instance }} does not answer'

      - alert: CallwardServiceNotReady
        expr: callward_ready == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.component }} at {{ $labels.instance }} is not ready: its /readyz says why'

      - alert: CallwardNatsUnreachable
        expr: callward_nats_up == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.instance }} cannot reach NATS, without which gateways refuse every call'

      - alert: CallwardPostgresUnreachable
        expr: callward_postgres_up == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.instance }} cannot reach Postgres: no session opens, and events wait in the stream'

      - alert: CallwardLeaseLapsed
        expr: callward_lease_valid == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: 'The gateway at {{ $labels.instance }} cannot confirm its rules, and refuses every call'

      - alert: CallwardCallsFailing
        expr: |
          sum by (door) (rate(callward_calls_total{code=~"5..."}[5m]))
            / sum by (door) (rate(callward_calls_total[5m])) > 0.05
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: '{{ $value | humanizePercentage }} of calls through the {{ $labels.door }} door fail'

      - alert: CallwardShedding
        expr: sum(rate(callward_shed_total[5m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Gateways are turning requests away for lack of room

      - alert: CallwardSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(callward_overhead_seconds_bucket[5m]))) > 0.25
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: One call in a hundred spends over 250 ms in the gateway

      - alert: CallwardConnectorDown
        expr: callward_connector_up == 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: 'The gateway at {{ $labels.instance }} is not connected to {{ $labels.connector }}'

      - alert: CallwardStreamFilling
        expr: max(callward_stream_bytes / callward_stream_limit_bytes) > 0.7
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: 'The event stream is {{ $value | humanizePercentage }} full. When it is full, every call is refused'

      - alert: CallwardConsumerBehind
        expr: max by (consumer) (callward_consumer_lag_seconds) > 60
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.consumer }} is {{ $value | humanizeDuration }} behind'

      - alert: CallwardEventsDropped
        expr: increase(callward_dropped_event_batches_total[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: 'The gateway at {{ $labels.instance }} dropped outcomes that NATS would not take'

      - alert: CallwardWebhookFailing
        expr: |
          sum by (webhook) (increase(callward_webhook_attempts_total{result="failed"}[15m])) > 0
            unless sum by (webhook) (increase(callward_webhook_attempts_total{result="delivered"}[15m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: 'The webhook {{ $labels.webhook }} takes no deliveries'

      - alert: CallwardDeliveriesParked
        expr: max by (webhook) (callward_webhook_deliveries{state="parked"}) > 0
        labels: { severity: warning }
        annotations:
          summary: '{{ $value }} deliveries to {{ $labels.webhook }} are parked'

      - alert: CallwardJobFailing
        expr: callward_failing_jobs > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: 'A background job at {{ $labels.instance }} keeps failing: the log names it'
