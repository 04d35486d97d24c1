# Scrapes deploy/config/single.yaml from the same machine.
# The alerts and the dashboard need these job names and the label flott_cluster.
# flott.token holds the token of prometheus in the cluster's tokens file. Paths are relative to this file.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: flott-jobmanager
    authorization: {credentials_file: flott.token}
    static_configs:
      - targets: ["127.0.0.1:8081"]
        labels: {flott_cluster: default}

  - job_name: flott-taskmanager
    static_configs:
      - targets: ["127.0.0.1:9249"]
        labels: {flott_cluster: default}
