# docs/monitoring.md says what to do about each. A job is a site. Figures that every replica of a service shares are
# taken with max, so that they count once and give one alert.
groups:
  - name: meerkat-processes
    rules:
      - alert: MeerkatNotScraped
        expr: absent(up{job=~"meerkat.*"})
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "Prometheus knows of no Meerkat process."}
      - alert: MeerkatProcessDown
        expr: up{job=~"meerkat.*"} == 0
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} does not answer, or refuses the token."}
      # A site need not run all five, so a service is missed only if it ran in the last day.
      - alert: MeerkatServiceDown
        expr: |
          count by (job, service) (last_over_time(meerkat_service_ready[1d]))
          unless on (job, service) meerkat_service_ready == 1
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "No {{ $labels.service }} is ready."}
      - alert: MeerkatBusDown
        expr: count by (job) (meerkat_bus_up == 0)
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "The broker or the log stores nothing for {{ $value }} of the processes."}
      - alert: MeerkatLeaseVacant
        expr: max by (job, lease) (meerkat_lease_held) == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "No replica holds the {{ $labels.lease }} lease."}
      - alert: MeerkatReaderBehind
        expr: meerkat_follower_delay_seconds > 30 or meerkat_follower_lag > 1000
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.follower }} at {{ $labels.instance }} is behind in its stream."}
      - alert: MeerkatMessagesMissed
        expr: increase(meerkat_follower_gaps_total[15m]) > 0 or increase(meerkat_follower_unreadable_total[15m]) > 0
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.follower }} at {{ $labels.instance }} has met a gap or an unreadable message."}
      - alert: MeerkatDeciderDiverged
        expr: increase(meerkat_decider_divergences_total[15m]) > 0
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} was outvoted by the other deciders."}
      - alert: MeerkatDiskFilling
        expr: meerkat_disk_free_bytes / meerkat_disk_size_bytes < 0.1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} has {{ $value | humanizePercentage }} of its disk left."}
      - alert: MeerkatClockWrong
        expr: meerkat_clock_wrong == 1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "The clock at {{ $labels.instance }} is unset, or differs from the receivers'."}
      - alert: MeerkatMetricsStale
        expr: meerkat_sample_age_seconds > 120
        for: 1m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} cannot read its figures on {{ $labels.sampler }}, so that part may be stuck."}
      - alert: MeerkatHasProblems
        expr: count by (job) (meerkat_problems > 0)
        for: 5m
        labels: {severity: info}
        annotations: {summary: "GET /api/v1/cluster names problems at {{ $value }} of the processes."}

  - name: meerkat-events
    rules:
      - alert: MeerkatNoEvents
        expr: sum by (job) (increase(meerkat_receiver_events_accepted_total[1h])) == 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "No receiver has accepted an event lately."}
      - alert: MeerkatPostsRefused
        expr: sum by (job, status) (increase(meerkat_receiver_posts_refused_total[15m])) > 0
        labels: {severity: warning}
        annotations: {summary: "Posts of events were answered with {{ $labels.status }}."}
      # The second line catches an input that was registered, and rejected a message, between two scrapes.
      - alert: MeerkatMessagesRejected
        expr: |
          sum by (job, input) (increase(meerkat_receiver_rejected_total[15m]) > 0
            or (meerkat_receiver_rejected_total > 0 unless meerkat_receiver_rejected_total offset 15m)
              and on (job, instance) up offset 15m == 1)
        labels: {severity: warning}
        annotations: {summary: "Messages for the input {{ $labels.input }} could not be read."}
      - alert: MeerkatSubscriptionDown
        expr: max by (job) (meerkat_receiver_subscriptions_down) > 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "{{ $value }} of the subscriptions are down, and their sensors raise no silence alarm."}
      - alert: MeerkatSpoolFilling
        expr: meerkat_receiver_spool_backlog_bytes / meerkat_receiver_spool_limit_bytes > 0.5
        labels: {severity: critical}
        annotations: {summary: "The spool at {{ $labels.instance }} is {{ $value | humanizePercentage }} full."}
      - alert: MeerkatSpoolDamaged
        expr: meerkat_receiver_spool_damaged_bytes > 0
        labels: {severity: critical}
        annotations: {summary: "Accepted events were lost to damage in the spool at {{ $labels.instance }}."}
      - alert: MeerkatEventsLate
        expr: |
          max by (job) (rate(meerkat_decider_late_events_total[15m]))
          / max by (job) (rate(meerkat_decider_events_total[15m])) > 0.05
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "Rules pass over {{ $value | printf \"%.2f\" }} late events for each that is read."}

  - name: meerkat-definitions
    rules:
      - alert: MeerkatRulesLimited
        expr: max by (job, kind) (increase(meerkat_decider_limited_total[15m])) > 0
        labels: {severity: warning}
        annotations: {summary: "A rule has met a limit ({{ $labels.kind }}), and may have missed matches."}
      - alert: MeerkatRuleSuspended
        expr: max by (job) (meerkat_decider_rules_suspended) > 0
        labels: {severity: critical}
        annotations: {summary: "{{ $value }} of the rules are suspended."}
      # The second line is as for rejected messages.
      - alert: MeerkatActionFailed
        expr: |
          sum by (job, action, status) (increase(meerkat_action_executions_total{status!~"succeeded|cancelled"}[15m]) > 0
            or (meerkat_action_executions_total{status!~"succeeded|cancelled"} > 0 unless meerkat_action_executions_total offset 15m)
              and on (job, instance) up offset 15m == 1)
        labels: {severity: critical}
        annotations: {summary: "The action {{ $labels.action }} has ended as {{ $labels.status }}."}
      - alert: MeerkatSinkFailing
        expr: max by (job, sink) (meerkat_sink_failed_attempts) > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The sink {{ $labels.sink }} cannot deliver."}
      - alert: MeerkatSinkBehind
        expr: max by (job, sink) (meerkat_sink_lag) > 1000
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "The sink {{ $labels.sink }} has {{ $value }} composite events to deliver."}
      - alert: MeerkatDeadLetters
        expr: max by (job, sink) (meerkat_sink_dead_letters) > 0
        labels: {severity: warning}
        annotations: {summary: "The sink {{ $labels.sink }} has set {{ $value }} composite events aside."}
      - alert: MeerkatModelFitsPoorly
        expr: max by (job, model) (meerkat_model_silhouette_mean) < 0.5
        for: 1h
        labels: {severity: info}
        annotations: {summary: "The fits of the model {{ $labels.model }} have a mean silhouette of {{ $value | printf \"%.2f\" }}."}
