apiVersion: 1
providers:
  - name: eroute
    type: file
    options:
      path: /etc/grafana/dashboards
