apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: eroute
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: eroute}
