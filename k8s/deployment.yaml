apiVersion: apps/v1
kind: Deployment
metadata:
  name: drover
spec:
  replicas: 3
  selector:
    matchLabels: {app.kubernetes.io/name: drover}
  template:
    metadata:
      labels: {app.kubernetes.io/name: drover}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8080"}
    spec:
      # Enough to commit the batches in flight and hand the jobs on.
      terminationGracePeriodSeconds: 40
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: drover}
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: drover
          image: drover:0.1.0
          args: [run, --console, "0.0.0.0:8080"]
          ports:
            - {name: console, containerPort: 8080}
          # No database has a say in these, so an outage restarts no pod.
          startupProbe:
            httpGet: {path: /health/live, port: console}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /health/live, port: console}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /health/ready, port: console}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {cpu: "2", memory: 1Gi}
          envFrom:
            - secretRef: {name: drover}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            # No subPath, which would keep edits from arriving.
            - {name: jobs, mountPath: /etc/drover, readOnly: true}
            - {name: routes, mountPath: /etc/drover/routes, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: jobs, configMap: {name: drover-jobs}}
        - {name: routes, configMap: {name: drover-routes}}
        # Large syncs and migrations spill here.
        - {name: tmp, emptyDir: {sizeLimit: 10Gi}}
