# promtool test rules alerts-test.yaml
# Each alert is seen both quiet and firing. Where replicas share a figure there are two, and they must give one alert.
rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - name: a process stops answering, and then is no longer discovered
    interval: 1m
    input_series:
      - {series: 'up{job="meerkat", instance="a"}', values: 1x4 0x4 stale}
      - {series: 'up{job="node", instance="other"}', values: 0x30}
    alert_rule_test:
      - {alertname: MeerkatProcessDown, eval_time: 6m}
      - alertname: MeerkatProcessDown
        eval_time: 7m
        exp_alerts:
          - exp_labels: {job: meerkat, instance: a, severity: warning}
            exp_annotations: {summary: "a does not answer, or refuses the token."}
      - {alertname: MeerkatNotScraped, eval_time: 14m}
      - alertname: MeerkatNotScraped
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "Prometheus knows of no Meerkat process."}
  - name: a service is down only when its last ready replica is
    interval: 1m
    input_series:
      - {series: 'meerkat_service_ready{job="meerkat", instance="a", service="decider"}', values: 1x4 stale}
      - {series: 'meerkat_service_ready{job="meerkat", instance="b", service="decider"}', values: 1x9 0x9}
      - {series: 'meerkat_service_ready{job="meerkat", instance="c", service="producer"}', values: 1x9 stale}
      - {series: 'meerkat_service_ready{job="meerkat", instance="d", service="receiver"}', values: 1x19}
    alert_rule_test:
      - {alertname: MeerkatServiceDown, eval_time: 11m}
      - alertname: MeerkatServiceDown
        eval_time: 12m
        exp_alerts:
          - exp_labels: {job: meerkat, service: decider, severity: critical}
            exp_annotations: {summary: "No decider is ready."}
          - exp_labels: {job: meerkat, service: producer, severity: critical}
            exp_annotations: {summary: "No producer is ready."}
  - name: the broker goes, and the spool fills
    interval: 1m
    input_series:
      - {series: 'meerkat_bus_up{job="meerkat", instance="a"}', values: 1 0 1 1 1 0x9}
      - {series: 'meerkat_bus_up{job="meerkat", instance="b"}', values: 1x4 0x9}
      - {series: 'meerkat_receiver_spool_backlog_bytes{job="meerkat", instance="a"}', values: 0x4 100+100x9}
      - {series: 'meerkat_receiver_spool_limit_bytes{job="meerkat", instance="a"}', values: 1000x14}
      - {series: 'meerkat_receiver_spool_damaged_bytes{job="meerkat", instance="a"}', values: 0x9 64x4}
      - {series: 'meerkat_receiver_posts_refused_total{job="meerkat", instance="a", status="503"}', values: 0x13 1}
      - {series: 'meerkat_receiver_posts_refused_total{job="meerkat", instance="a", status="429"}', values: 7x14}
    alert_rule_test:
      - {alertname: MeerkatBusDown, eval_time: 2m}
      - alertname: MeerkatBusDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {job: meerkat, severity: critical}
            exp_annotations: {summary: "The broker or the log stores nothing for 2 of the processes."}
      - {alertname: MeerkatSpoolFilling, eval_time: 9m}
      - alertname: MeerkatSpoolFilling
        eval_time: 10m
        exp_alerts:
          - exp_labels: {job: meerkat, instance: a, severity: critical}
            exp_annotations: {summary: "The spool at a is 60% full."}
      - {alertname: MeerkatSpoolDamaged, eval_time: 9m}
      - alertname: MeerkatSpoolDamaged
        eval_time: 10m
        exp_alerts:
          - exp_labels: {job: meerkat, instance: a, severity: critical}
            exp_annotations: {summary: "Accepted events were lost to damage in the spool at a."}
      - {alertname: MeerkatPostsRefused, eval_time: 13m}
      - alertname: MeerkatPostsRefused
        eval_time: 14m
        exp_alerts:
          - exp_labels: {job: meerkat, status: "503", severity: warning}
            exp_annotations: {summary: "Posts of events were answered with 503."}
  - name: a lease moves, and later nobody takes it
    interval: 1m
    input_series:
      - {series: 'meerkat_lease_held{job="meerkat", instance="a", lease="producer"}', values: 1x2 0x9}
      - {series: 'meerkat_lease_held{job="meerkat", instance="b", lease="producer"}', values: 0x3 1x3 0x4}
    alert_rule_test:
      - {alertname: MeerkatLeaseVacant, eval_time: 7m}
      - alertname: MeerkatLeaseVacant
        eval_time: 9m
        exp_alerts:
          - exp_labels: {job: meerkat, lease: producer, severity: critical}
            exp_annotations: {summary: "No replica holds the producer lease."}
  - name: readers fall behind, miss messages and diverge
    interval: 1m
    input_series:
      - {series: 'meerkat_follower_delay_seconds{job="meerkat", instance="a", follower="producer.signals"}', values: 0 90 0 0 0 45x9}
      - {series: 'meerkat_follower_lag{job="meerkat", instance="b", follower="decider.engine"}', values: 20x4 5000x9}
      - {series: 'meerkat_follower_gaps_total{job="meerkat", instance="a", follower="producer.signals"}', values: 0x4 1x9}
      - {series: 'meerkat_follower_unreadable_total{job="meerkat", instance="b", follower="decider.engine"}', values: 0x4 1x9}
      - {series: 'meerkat_decider_divergences_total{job="meerkat", instance="b"}', values: 0x4 1x9}
    alert_rule_test:
      - {alertname: MeerkatReaderBehind, eval_time: 3m}
      - alertname: MeerkatReaderBehind
        eval_time: 7m
        exp_alerts:
          - exp_labels: {job: meerkat, instance: a, follower: producer.signals, severity: warning}
            exp_annotations: {summary: "producer.signals at a is behind in its stream."}
          - exp_labels: {job: meerkat, instance: b, follower: decider.engine, severity: warning}
            exp_annotations: {summary: "decider.engine at b is behind in its stream."}
      - {alertname: MeerkatMessagesMissed, eval_time: 4m}
      - alertname: MeerkatMessagesMissed
        eval_time: 5m
        exp_alerts:
          - exp_labels: {job: meerkat, instance: a, follower: producer.signals, severity: critical}
            exp_annotations: {summary: "producer.signals at a has met a gap or an unreadable message."}
          - exp_labels: {job: meerkat, instance: b, follower: decider.engine, severity: critical}
            exp_annotations: {summary: "decider.engine at b has met a gap or an unreadable message."}
      - {alertname: MeerkatDeciderDiverged, eval_time: 4m}
      - alertname: MeerkatDeciderDiverged
        eval_time: 5m
        exp_alerts:
          - exp_labels: {job: meerkat, instance: b, severity: warning}
            exp_annotations: {summary: "b was outvoted by the other deciders."}
  - name: a machine is in trouble
    interval: 1m
    input_series:
      - {series: 'meerkat_disk_free_bytes{job="meerkat", instance="a"}', values: 50x9 8x19}
      - {series: 'meerkat_disk_size_bytes{job="meerkat", instance="a"}', values: 100x29}
      - {series: 'meerkat_clock_wrong{job="meerkat", instance="a"}', values: 0x10 1x19}
      - {series: 'meerkat_sample_age_seconds{job="meerkat", instance="a", sampler="rules"}', values: 30x9 90+60x19}
      - {series: 'meerkat_problems{job="meerkat", instance="a"}', values: 0x9 2x19}
      - {series: 'meerkat_problems{job="meerkat", instance="b"}', values: 0x29}
    alert_rule_test:
      - {alertname: MeerkatDiskFilling, eval_time: 14m}
      - alertname: MeerkatDiskFilling
        eval_time: 15m
        exp_alerts:
          - exp_labels: {job: meerkat, instance: a, severity: warning}
            exp_annotations: {summary: "a has 8% of its disk left."}
      - {alertname: MeerkatClockWrong, eval_time: 20m}
      - alertname: MeerkatClockWrong
        eval_time: 21m
        exp_alerts:
          - exp_labels: {job: meerkat, instance: a, severity: warning}
            exp_annotations: {summary: "The clock at a is unset, or differs from the receivers'."}
      - {alertname: MeerkatMetricsStale, eval_time: 11m}
      - alertname: MeerkatMetricsStale
        eval_time: 12m
        exp_alerts:
          - exp_labels: {job: meerkat, instance: a, sampler: rules, severity: warning}
            exp_annotations: {summary: "a cannot read its figures on rules, so that part may be stuck."}
      - {alertname: MeerkatHasProblems, eval_time: 14m}
      - alertname: MeerkatHasProblems
        eval_time: 15m
        exp_alerts:
          - exp_labels: {job: meerkat, severity: info}
            exp_annotations: {summary: "GET /api/v1/cluster names problems at 1 of the processes."}
  - name: one idle receiver is no silence, but all are
    interval: 1m
    input_series:
      - {series: 'meerkat_receiver_events_accepted_total{job="meerkat", instance="a"}', values: 0x180}
      - {series: 'meerkat_receiver_events_accepted_total{job="meerkat", instance="b"}', values: 0+10x80 800x99}
      - {series: 'meerkat_receiver_subscriptions_down{job="meerkat", instance="a"}', values: 0x4 2x9}
      - {series: 'meerkat_receiver_subscriptions_down{job="meerkat", instance="b"}', values: 0x4 2x9}
    alert_rule_test:
      - {alertname: MeerkatNoEvents, eval_time: 150m}
      - alertname: MeerkatNoEvents
        eval_time: 160m
        exp_alerts:
          - exp_labels: {job: meerkat, severity: warning}
            exp_annotations: {summary: "No receiver has accepted an event lately."}
      - {alertname: MeerkatSubscriptionDown, eval_time: 6m}
      - alertname: MeerkatSubscriptionDown
        eval_time: 7m
        exp_alerts:
          - exp_labels: {job: meerkat, severity: critical}
            exp_annotations: {summary: "2 of the subscriptions are down, and their sensors raise no silence alarm."}
  - name: two deciders count the same log
    interval: 1m
    input_series:
      - {series: 'meerkat_decider_events_total{job="meerkat", instance="a"}', values: 0+100x80}
      - {series: 'meerkat_decider_events_total{job="meerkat", instance="b"}', values: 0+100x80}
      - {series: 'meerkat_decider_late_events_total{job="meerkat", instance="a"}', values: 0+4x39 160+10x40}
      - {series: 'meerkat_decider_late_events_total{job="meerkat", instance="b"}', values: 0+4x39 160+10x40}
      - {series: 'meerkat_decider_limited_total{job="meerkat", instance="a", kind="shedRuns"}', values: 0x4 1x9}
      - {series: 'meerkat_decider_limited_total{job="meerkat", instance="b", kind="shedRuns"}', values: 0x4 1x9}
      - {series: 'meerkat_decider_rules_suspended{job="meerkat", instance="a"}', values: 0x4 3x9}
      - {series: 'meerkat_decider_rules_suspended{job="meerkat", instance="b"}', values: 0x4 3x9}
    alert_rule_test:
      - {alertname: MeerkatEventsLate, eval_time: 39m}
      - alertname: MeerkatEventsLate
        eval_time: 70m
        exp_alerts:
          - exp_labels: {job: meerkat, severity: warning}
            exp_annotations: {summary: "Rules pass over 0.10 late events for each that is read."}
      - {alertname: MeerkatRulesLimited, eval_time: 4m}
      - alertname: MeerkatRulesLimited
        eval_time: 5m
        exp_alerts:
          - exp_labels: {job: meerkat, kind: shedRuns, severity: warning}
            exp_annotations: {summary: "A rule has met a limit (shedRuns), and may have missed matches."}
      - {alertname: MeerkatRuleSuspended, eval_time: 4m}
      - alertname: MeerkatRuleSuspended
        eval_time: 5m
        exp_alerts:
          - exp_labels: {job: meerkat, severity: critical}
            exp_annotations: {summary: "3 of the rules are suspended."}
  - name: a first failure is seen even in a new series, but old ones are not when Prometheus starts
    interval: 1m
    input_series:
      - {series: 'up{job="meerkat", instance="a"}', values: 1x30}
      - {series: 'meerkat_action_executions_total{job="meerkat", instance="a", action="page", status="succeeded"}', values: 0+5x30}
      - {series: 'meerkat_action_executions_total{job="meerkat", instance="a", action="page", status="cancelled"}', values: 0+1x30}
      - {series: 'meerkat_action_executions_total{job="meerkat", instance="a", action="page", status="unknown"}', values: 4x30}
      - {series: 'meerkat_action_executions_total{job="meerkat", instance="a", action="page", status="failed"}', values: 0x19 1x10}
      - {series: 'meerkat_action_executions_total{job="meerkat", instance="a", action="pump", status="expired"}', values: _x20 1x10}
      - {series: 'meerkat_receiver_rejected_total{job="meerkat", instance="a", input="old"}', values: 4x30}
      - {series: 'meerkat_receiver_rejected_total{job="meerkat", instance="a", input="m30"}', values: 0x19 1x10}
      - {series: 'meerkat_receiver_rejected_total{job="meerkat", instance="a", input="new"}', values: _x20 1x10}
    alert_rule_test:
      - {alertname: MeerkatActionFailed, eval_time: 10m}
      - alertname: MeerkatActionFailed
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: meerkat, action: page, status: failed, severity: critical}
            exp_annotations: {summary: "The action page has ended as failed."}
          - exp_labels: {job: meerkat, action: pump, status: expired, severity: critical}
            exp_annotations: {summary: "The action pump has ended as expired."}
      - {alertname: MeerkatMessagesRejected, eval_time: 10m}
      - alertname: MeerkatMessagesRejected
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: meerkat, input: m30, severity: warning}
            exp_annotations: {summary: "Messages for the input m30 could not be read."}
          - exp_labels: {job: meerkat, input: new, severity: warning}
            exp_annotations: {summary: "Messages for the input new could not be read."}
  - name: two forwarders know the same sink
    interval: 1m
    input_series:
      - {series: 'meerkat_sink_failed_attempts{job="meerkat", instance="a", sink="archive"}', values: 0 2 0 0 0 1+2x40}
      - {series: 'meerkat_sink_failed_attempts{job="meerkat", instance="b", sink="archive"}', values: 0 2 0 0 0 1+2x40}
      - {series: 'meerkat_sink_lag{job="meerkat", instance="a", sink="archive"}', values: 600x19 1500x20}
      - {series: 'meerkat_sink_lag{job="meerkat", instance="b", sink="archive"}', values: 600x19 1500x20}
      - {series: 'meerkat_sink_dead_letters{job="meerkat", instance="a", sink="archive"}', values: 0x4 2x9}
      - {series: 'meerkat_sink_dead_letters{job="meerkat", instance="b", sink="archive"}', values: 0x4 2x9}
    alert_rule_test:
      - {alertname: MeerkatSinkFailing, eval_time: 9m}
      - alertname: MeerkatSinkFailing
        eval_time: 10m
        exp_alerts:
          - exp_labels: {job: meerkat, sink: archive, severity: warning}
            exp_annotations: {summary: "The sink archive cannot deliver."}
      - {alertname: MeerkatSinkBehind, eval_time: 34m}
      - alertname: MeerkatSinkBehind
        eval_time: 35m
        exp_alerts:
          - exp_labels: {job: meerkat, sink: archive, severity: warning}
            exp_annotations: {summary: "The sink archive has 1500 composite events to deliver."}
      - {alertname: MeerkatDeadLetters, eval_time: 4m}
      - alertname: MeerkatDeadLetters
        eval_time: 5m
        exp_alerts:
          - exp_labels: {job: meerkat, sink: archive, severity: warning}
            exp_annotations: {summary: "The sink archive has set 2 composite events aside."}
  - name: a model's two states merge
    interval: 1m
    input_series:
      - {series: 'meerkat_model_silhouette_mean{job="meerkat", instance="a", model="road"}', values: 0.8x69 0.3x69}
      - {series: 'meerkat_model_silhouette_mean{job="meerkat", instance="b", model="road"}', values: 0.8x69 0.3x69}
    alert_rule_test:
      - {alertname: MeerkatModelFitsPoorly, eval_time: 129m}
      - alertname: MeerkatModelFitsPoorly
        eval_time: 130m
        exp_alerts:
          - exp_labels: {job: meerkat, model: road, severity: info}
            exp_annotations: {summary: "The fits of the model road have a mean silhouette of 0.30."}
