# Scrapes the machines of deploy/config/ha.yaml. List every JobManager, since a standby does not forward /metrics.
# The alerts and the dashboard need these job names and the label flott_cluster.
# flott.token holds the token of prometheus in the cluster's tokens file. Paths are relative to this file.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: flott-jobmanager
    scheme: https
    tls_config: {ca_file: flott-ca.pem}
    authorization: {credentials_file: flott.token}
    static_configs:
      - targets: ["jm-1.example.com:8081", "jm-2.example.com:8081"]
        labels: {flott_cluster: default}

  - job_name: flott-taskmanager
    static_configs:
      - targets: ["tm-1.example.com:9249", "tm-2.example.com:9249"]
        labels: {flott_cluster: default}
