# A sweep with a provider's model, on CPU workers that come and go with its runs.
# `make kubernetes JOB=sweep` applies it, with your registry and bucket: see docs/sweeps.md.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: ch-sweep
spec:
  # Two shells read this line in turn, so keep quotes, spaces in values and $ out of it.
  entrypoint: >-
    ch sweep model=gemini-flash harness=minimal,continual seed=0,1,2 limits.hours=24 limits.usd=5
    cluster=attach out=s3://my-bucket/sweep
  # A retry gets a new cluster and the same out=, so it does only what is missing.
  backoffLimit: 3
  preRunningDeadlineSeconds: 1800
  shutdownAfterJobFinishes: true
  ttlSecondsAfterFinished: 60
  rayClusterSpec:
    rayVersion: 2.61.0
    # KubeRay makes the token, and keeps it in a Secret with the cluster's name.
    authOptions:
      mode: token
    enableInTreeAutoscaling: true
    autoscalerOptions:
      version: v2
      idleTimeoutSeconds: 120
      securityContext: &confined
        allowPrivilegeEscalation: false
        capabilities:
          drop: [ALL]
    headGroupSpec:
      rayStartParams:
        # It hosts no runs, so every run is demand that the autoscaler sees.
        num-cpus: "0"
      template:
        metadata:
          annotations:
            cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
        spec:
          securityContext: &user
            runAsNonRoot: true
            runAsUser: 1000
            runAsGroup: 1000
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: ray
              image: my-registry/ch-ray:cpu
              imagePullPolicy: Always
              securityContext: *confined
              env: &quiet
                - {name: RAY_USAGE_STATS_ENABLED, value: "0"}
                - {name: RAY_USAGE_STATS_REPORT_URL, value: nowhere}
              # The providers' keys and the bucket's.
              envFrom: &keys
                - secretRef:
                    name: ch-ray-keys
              resources:
                requests: {cpu: "2", memory: 8Gi}
                limits: {memory: 8Gi}
    workerGroupSpecs:
      - groupName: cpu
        replicas: 0
        minReplicas: 0
        maxReplicas: 16
        rayStartParams: {}
        template:
          spec:
            automountServiceAccountToken: false
            securityContext: *user
            containers:
              - name: ray
                image: my-registry/ch-ray:cpu
                imagePullPolicy: Always
                securityContext: *confined
                env: *quiet
                envFrom: *keys
                resources:
                  requests: {cpu: "2", memory: 8Gi}
                  limits: {cpu: "2", memory: 8Gi}
  # It hands the entrypoint to the head, and its log is the job's.
  submitterPodTemplate:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext: *user
      containers:
        - name: submitter
          image: my-registry/ch-ray:cpu
          securityContext: *confined
          resources:
            requests: {cpu: 200m, memory: 512Mi}
            limits: {memory: 1Gi}
