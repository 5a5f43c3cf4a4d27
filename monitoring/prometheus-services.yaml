# Scrapes the five services. List every replica itself, and never a proxy in front of them.
global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files: [alerts.yaml]
scrape_configs:
  # One job for each site. The alerts need its name to begin with "meerkat".
  - job_name: meerkat
    metrics_path: /actuator/prometheus
    authorization: {credentials_file: read-token}
    static_configs:
      - targets: ["127.0.0.1:8081", "127.0.0.1:8082", "127.0.0.1:8083", "127.0.0.1:8084", "127.0.0.1:8085"]
