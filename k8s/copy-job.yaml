# One big copy over three pods: kubectl create -f k8s/copy-job.yaml, after kubectl apply -k k8s.
apiVersion: batch/v1
kind: Job
metadata:
  generateName: drover-copy-
spec:
  completionMode: Indexed
  # As many as --shard says. Fewer may run at once.
  completions: 3
  parallelism: 3
  backoffLimitPerIndex: 6
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions: [{type: DisruptionTarget, status: "True"}]
      # Bad usage.
      - action: FailJob
        onExitCodes: {operator: In, values: [2]}
      # Done, but rows were rejected: the other shards go on, and the Job ends as failed so that someone looks.
      - action: FailIndex
        onExitCodes: {operator: In, values: [3]}
  template:
    metadata:
      labels: {app.kubernetes.io/name: drover-copy}
    spec:
      restartPolicy: Never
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
          args: [copy, --from, erp, --to, dw, --tables, order_history, --shard, "$(JOB_COMPLETION_INDEX)/3", --round, "$(JOB_UID)"]
          env:
            - name: JOB_COMPLETION_INDEX
              valueFrom:
                fieldRef: {fieldPath: "metadata.annotations['batch.kubernetes.io/job-completion-index']"}
            - name: JOB_UID
              valueFrom:
                fieldRef: {fieldPath: "metadata.labels['batch.kubernetes.io/controller-uid']"}
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {cpu: "4", memory: 2Gi}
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
