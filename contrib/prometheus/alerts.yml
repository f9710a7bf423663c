# Alerts on the series that `keytop --metrics` writes. Tune the thresholds to your servers.
groups:
  - name: keytop
    rules:
      # Summed over verdicts, so that a queue whose cause changes stays one alert. The annotation
      # looks up the cause of the moment. A keytop that has stopped leaves its last file behind,
      # which must not go on alerting.
      - alert: KeytopSessionsQueueing
        expr: >
          sum without (verdict) (keytop_verdict_sessions and keytop_verdict_alerting == 1) >= 5
          and time() - keytop_last_update_timestamp_seconds <= 180
        for: 5m
        labels:
          severity: warning
        annotations: &queueing
          summary: '{{ $value | printf "%.0f" }} sessions are queueing on {{ $labels.server }}'
          description: >-
            {{ range printf "keytop_verdict_info{server=%q}" $labels.server | query -}}
            {{ .Labels.verdict }} ({{ .Labels.confidence }}){{ with .Labels.object }} on {{ . }}{{ end }}.
            {{- end }} See keytop-verdicts(7), or replay the recording.

      - alert: KeytopManySessionsQueueing
        expr: >
          sum without (verdict) (keytop_verdict_sessions and keytop_verdict_alerting == 1) >= 20
          and time() - keytop_last_update_timestamp_seconds <= 180
        for: 2m
        labels:
          severity: critical
        annotations: *queueing

      # The three below keep silence from being read as health.
      - alert: KeytopServerUnreachable
        expr: keytop_up == 0 and time() - keytop_last_update_timestamp_seconds <= 180
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: '{{ $labels.server }} does not answer keytop'
          description: The server is down or frozen, or it refuses keytop's login.

      - alert: KeytopCannotSee
        expr: keytop_verdict_info{verdict="no_access"}
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: 'keytop cannot see the sessions on {{ $labels.server }}'
          description: Its role lacks pg_monitor or VIEW SERVER STATE.

      - alert: KeytopStopped
        expr: time() - keytop_last_update_timestamp_seconds > 180
        labels:
          severity: warning
        annotations:
          summary: 'keytop has stopped watching {{ $labels.server }}'
          description: Restart its service, or delete its metrics file if the server is retired.
