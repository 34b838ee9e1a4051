# A sweep with open weights that transformers runs, in a Model actor on each GPU worker.
# `make kubernetes JOB=gpu-local` applies it, with your registry and bucket: see docs/sweeps.md.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: ch-gpu-local
spec:
  # Two shells read this line in turn, so keep quotes, spaces in values and $ out of it.
  entrypoint: >-
    ch sweep model=local model.name=Qwen/Qwen2.5-7B-Instruct harness=minimal,continual seed=0,1,2
    limits.hours=24 pool.gpus=1 pool.cpus=4 pool.runs=3 cluster=attach out=s3://my-bucket/gpu-local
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
      - groupName: gpu
        replicas: 0
        minReplicas: 0
        maxReplicas: 2
        rayStartParams: {}
        template:
          spec:
            automountServiceAccountToken: false
            securityContext: *user
            tolerations:
              - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
            containers:
              - name: ray
                image: my-registry/ch-ray:gpu
                imagePullPolicy: Always
                securityContext: *confined
                env: *quiet
                envFrom: *keys
                resources:
                  requests: {cpu: "4", memory: 48Gi}
                  limits: {cpu: "4", memory: 48Gi, nvidia.com/gpu: "1"}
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
