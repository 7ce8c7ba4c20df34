global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: eroute
    # One target for each replica. Through a load balancer, their counters would be mixed up.
    dns_sd_configs:
      - names: [eroute]
        type: A
        port: 8000
        refresh_interval: 10s
