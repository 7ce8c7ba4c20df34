# Every replica reports the same routes, so their gauges are never summed.
groups:
  - name: eroute
    rules:
      - alert: ErouteRoundStalled
        expr: max by (task, language) (eroute_route_stalled_seconds) > 24 * 3600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.task }}/{{ $labels.language }} has waiting pairs, and none has counted for a day."
          description: Label or skip the front of the review queue. `eroute routes` says what the round waits for.

      - alert: ErouteTranslatorDown
        expr: min by (task, language) (eroute_translator_up) == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "The translator of {{ $labels.task }}/{{ $labels.language }} is down on at least one replica."
          description: A translate route answers directly meanwhile. `eroute models check` shows the cause.

      - alert: ErouteFallbacks
        # A text with no words has nothing to translate, which is no fault.
        expr: >
          sum by (task, language) (rate(eroute_fallbacks_total{reason!="no_words"}[5m]))
          / sum by (task, language) (rate(eroute_classified_total[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.task }}/{{ $labels.language }} answers {{ $value | humanizePercentage }} of its texts directly, against its route."
          description: The serving dashboard shows the reasons.

      - alert: ErouteWatchAlarm
        expr: max by (task, language) (eroute_route_alarm) == 1
        labels: {severity: warning}
        annotations:
          summary: "A watch on {{ $labels.task }}/{{ $labels.language }} crossed for the path that is not served."
          description: The route has not changed. Reopen or override it.

      - alert: ErouteSnapshotStale
        expr: eroute_snapshot_age_seconds > 60
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot read its routes from the database."
          description: It classifies by the last routes that it read, and refuses feedback.

      - alert: ErouteDown
        # With no replica to scrape, all the rules above are silent.
        expr: absent(eroute_snapshot_age_seconds)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica of eroute answers Prometheus.
          description: A first start looks like this too, while it downloads models.
