apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: eroute
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: eroute}
  minReplicas: 2
  # A replica opens up to 12 connections, and PostgreSQL allows 100 by default.
  maxReplicas: 6
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
  behavior:
    scaleDown:
      # A new pod is slow to start, so keep one through a lull.
      stabilizationWindowSeconds: 900
