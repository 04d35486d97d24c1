# Scrapes the pods of deploy/kubernetes in the namespace flott, which Prometheus must be allowed to list and watch.
# The alerts and the dashboard need these job names and the label flott_cluster.
# flott.token holds the token of prometheus in the cluster's tokens file. Paths are relative to this file.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: flott-jobmanager
    authorization: {credentials_file: flott.token}
    kubernetes_sd_configs:
      - role: pod
        namespaces: {names: [flott]}
        selectors: [{role: pod, label: "app.kubernetes.io/name=flott,app.kubernetes.io/component=jobmanager"}]
    relabel_configs:
      - {source_labels: [__meta_kubernetes_pod_container_port_name], regex: rest, action: keep}
      - {source_labels: [__meta_kubernetes_namespace], target_label: flott_cluster}
      - {source_labels: [__meta_kubernetes_pod_name], target_label: instance}

  - job_name: flott-taskmanager
    kubernetes_sd_configs:
      - role: pod
        namespaces: {names: [flott]}
        selectors: [{role: pod, label: "app.kubernetes.io/name=flott,app.kubernetes.io/component=taskmanager"}]
    relabel_configs:
      - {source_labels: [__meta_kubernetes_pod_container_port_name], regex: metrics, action: keep}
      - {source_labels: [__meta_kubernetes_namespace], target_label: flott_cluster}
      - {source_labels: [__meta_kubernetes_pod_name], target_label: instance}
