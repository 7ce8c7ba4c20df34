apiVersion: apps/v1
kind: Deployment
metadata:
  name: eroute
spec:
  # No `replicas`: applying it would undo the autoscaler's choice.
  selector:
    matchLabels: {app.kubernetes.io/name: eroute}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  # A new pod downloads and converts its models first.
  progressDeadlineSeconds: 3600
  template:
    metadata:
      labels: {app.kubernetes.io/name: eroute}
    spec:
      # Services named eroute* would add EROUTE_* variables, which is where the settings are read from.
      enableServiceLinks: false
      automountServiceAccountToken: false
      # The pause before stopping, the server's 20 s drain, and time to close.
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: eroute}
      initContainers:
        - name: models
          image: eroute
          command: [eroute, models, pull]
          resources:
            requests: {cpu: "2", memory: 3Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/eroute, readOnly: true}
            - {name: models, mountPath: /var/cache/eroute}
            - {name: state, mountPath: /var/lib/eroute}
            - {name: tmp, mountPath: /tmp}
      containers:
        - name: eroute
          image: eroute
          ports:
            - {name: http, containerPort: 8000}
          env:
            # Without these, each replica would make a database and keys of its own.
            - name: EROUTE_DATABASE_URL
              valueFrom:
                secretKeyRef: {name: eroute, key: database-url}
            - name: EROUTE_ADMIN_KEY
              valueFrom:
                secretKeyRef: {name: eroute, key: admin-key}
            - name: EROUTE_API_KEY
              valueFrom:
                secretKeyRef: {name: eroute, key: api-key}
            # With no CPU limit, it would otherwise count all the node's cores.
            - name: EROUTE_THREADS
              valueFrom:
                resourceFieldRef: {resource: requests.cpu}
          resources:
            requests: {cpu: "2", memory: 3Gi}
            limits: {memory: 4Gi}
          # The port opens only once the models are loaded.
          startupProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 120
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            preStop:
              # Requests still arrive until the Service has dropped the pod.
              exec: {command: [sleep, "5"]}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/eroute, readOnly: true}
            - {name: models, mountPath: /var/cache/eroute}
            - {name: state, mountPath: /var/lib/eroute}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          configMap: {name: eroute}
        # With a ReadWriteMany claim here, pods share one download.
        - name: models
          emptyDir: {}
        - name: state
          emptyDir: {}
        - name: tmp
          emptyDir: {}
