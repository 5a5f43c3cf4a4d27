# Scrapes every pod, from inside the cluster. The network policies admit Prometheus only after
#   kubectl label namespace ITS-NAMESPACE meerkat/client=true
global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files: [alerts.yaml]
scrape_configs:
  # One job for each site. The alerts need its name to begin with "meerkat".
  - job_name: meerkat
    metrics_path: /actuator/prometheus
    authorization: {credentials_file: read-token}
    dns_sd_configs:
      - names: [_http._tcp.replicas.meerkat.svc.cluster.local]
    relabel_configs:
      # The pod's name, as in the cluster's list.
      - {source_labels: [__address__], regex: '([^.]+)\..*', target_label: instance}
