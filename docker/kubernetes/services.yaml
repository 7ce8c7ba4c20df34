apiVersion: v1
kind: Service
metadata:
  name: eroute
spec:
  selector: {app.kubernetes.io/name: eroute}
  ports:
    - {name: http, port: 8000, targetPort: http}
---
# One DNS record for each pod, for Prometheus. A pod that is not ready is still worth scraping.
apiVersion: v1
kind: Service
metadata:
  name: eroute-replicas
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: eroute}
  ports:
    - {name: http, port: 8000, targetPort: http}
