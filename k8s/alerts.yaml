# Example alert rules. Name this file under rule_files in prometheus.yml, or make it the spec of a PrometheusRule.
# They assume that the scrape job is called drover. Each replica reports the jobs that it has, hence max by.
groups:
  - name: drover
    rules:
      - alert: DroverDown
        expr: absent(drover_ready{job="drover"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica of Drover is ready.

      - alert: DroverJobFailing
        expr: max by (drover_job) (drover_job_failing) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Job {{ $labels.drover_job }} is failing. The status page gives the cause."

      - alert: DroverJobStale
        expr: max by (drover_job) (drover_job_stale) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Job {{ $labels.drover_job }} should be in step by now, and is not."

      - alert: DroverLagging
        expr: max by (drover_job) (drover_job_lag_seconds) > 60
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Job {{ $labels.drover_job }} is {{ $value | humanizeDuration }} behind its source."

      - alert: DroverRowsRejected
        expr: max by (drover_job) (drover_job_rejects) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Job {{ $labels.drover_job }} has {{ $value }} rejected rows. Mend the cause, and retry them."

      - alert: DroverJobLeftPaused
        expr: max by (drover_job) (drover_job_state{state="paused"}) == 1
        for: 4h
        labels: {severity: warning}
        annotations:
          summary: "Job {{ $labels.drover_job }} has been paused for hours. If it captures changes, they pile up at its source."

      - alert: DroverEditRefused
        expr: max(drover_config_problems) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: An edit is broken, and the version before it is still running. The status page gives file, line and cause.
