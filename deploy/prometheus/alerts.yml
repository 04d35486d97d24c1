# A critical alert means that no query can run, or will once the leader changes.
groups:
  - name: flott-availability
    rules:
      # Only a JobManager that leads, or that runs without high availability, exports flott_taskmanagers.
      # A pod that is gone has no up either, so a cluster is remembered for a day. After that, or if none was ever found, it has no name.
      - alert: FlottNoLeader
        expr: >-
          (count by (flott_cluster) (last_over_time(up{job=~"flott-(job|task)manager"}[1d])) unless count by (flott_cluster) (flott_taskmanagers))
          or absent_over_time(up{job=~"flott-(job|task)manager"}[1d])
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No JobManager of {{ or $labels.flott_cluster "any cluster" }} leads, or none can be scraped. Check their logs, and etcd.

      - alert: FlottNoTaskManagers
        expr: flott_taskmanagers == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No TaskManager is registered with {{ $labels.instance }}.

      - alert: FlottEtcdFull
        expr: max by (flott_cluster) (max_over_time(flott_etcd_full[1m])) == 1
        labels: {severity: critical}
        annotations:
          summary: The etcd of {{ $labels.flott_cluster }} is full and refuses writes. Compact and defragment it, and disarm its alarm.

      - alert: FlottEtcdFilling
        expr: max by (flott_cluster) (flott_etcd_used_bytes / (flott_etcd_quota_bytes > 0)) > 0.5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The etcd of {{ $labels.flott_cluster }} has used over half of its quota. Check that it compacts itself.

      # The second part is for a kind of daemon whose targets have all gone.
      - alert: FlottDaemonDown
        expr: >-
          up{job=~"flott-(job|task)manager"} == 0
          or (count by (flott_cluster, job) (last_over_time(up{job=~"flott-(job|task)manager"}[1d])) unless count by (flott_cluster, job) (up))
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: "{{ or $labels.instance $labels.job }} cannot be scraped. It is down, or refuses Prometheus's token."

      - alert: FlottDaemonRestarting
        expr: changes(process_start_time_seconds{job=~"flott-(job|task)manager"}[30m]) > 3
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps restarting. Check its log, and the kernel's for lack of memory."

      - alert: FlottTaskManagerUnregistered
        expr: sum by (flott_cluster) (up{job="flott-taskmanager"}) > max by (flott_cluster) (flott_taskmanagers)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A TaskManager of {{ $labels.flott_cluster }} runs but is not registered. Its log says why.

      # A rolling restart loses each TaskManager once.
      - alert: FlottTaskManagersFlapping
        expr: increase(flott_taskmanagers_lost_total[30m]) > 3 * max_over_time(flott_taskmanagers[30m])
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps losing TaskManagers. Check the network and heartbeat.timeout."

      # The epoch also shows the terms of JobManagers that are gone, or have restarted.
      - alert: FlottLeaderFlapping
        expr: changes((max by (flott_cluster) (flott_leader_epoch) > 0)[30m:15s]) > 3
        labels: {severity: warning}
        annotations:
          summary: The leader of {{ $labels.flott_cluster }} keeps changing. Check etcd and high-availability.etcd.lease-ttl.

      - alert: FlottCertificateExpiring
        expr: flott_tls_certificate_expiry_timestamp_seconds > 0 and flott_tls_certificate_expiry_timestamp_seconds - time() < 14 * 86400
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The certificate of {{ $labels.instance }} has less than 14 days left.

  - name: flott-load
    rules:
      # The floor keeps one person's mistakes on a quiet cluster from raising it.
      - alert: FlottJobsFailing
        expr: >-
          sum by (flott_cluster) (rate(flott_jobs_total{state="FAILED"}[5m]))
          > clamp_min(0.1 * sum by (flott_cluster) (rate(flott_jobs_total[5m])), 0.05)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over a tenth of the jobs of {{ $labels.flott_cluster }} fail. GET /v1/jobs lists them.

      - alert: FlottQueueSlow
        expr: histogram_quantile(0.9, sum by (flott_cluster, le) (rate(flott_job_phase_seconds_bucket{phase="queue"}[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A tenth of the jobs of {{ $labels.flott_cluster }} wait over a second to start. Add slots or memory.

      - alert: FlottJobsRefused
        expr: rate(flott_jobs_refused_total[2m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} refuses jobs, because its queue is full or too many results are unread."

      - alert: FlottRequestsRefused
        expr: rate(flott_requests_refused_total[5m]) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} refuses over one request a second, for the reason {{ $labels.reason }}."

      - alert: FlottMemoryFull
        expr: avg_over_time(flott_taskmanager_memory_used_bytes[5m]) / flott_taskmanager_memory_bytes > 0.9
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The managed memory of {{ $labels.instance }} stays over 90% full, so jobs spill or wait.

      - alert: FlottFileDescriptorsLow
        expr: process_open_fds{job=~"flott-(job|task)manager"} / process_max_fds > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has over 80% of its file descriptors open."
