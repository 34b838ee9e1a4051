# The paper's co-learning on one worker with two GPUs of 141 GB: vLLM serves the student on one, and the
# Learner trains on the other. It needs the Secret ch-ray-rom, and a teacher's runs of Red at warmup.runs.
# `make kubernetes JOB=colearn` applies it, with your registry and bucket: see docs/sweeps.md.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: ch-colearn
spec:
  # Two shells read this line in turn, so keep quotes, spaces in values and $ out of it.
  entrypoint: >-
    ch colearn preset=paper rom=/rom/red.gb warmup.runs=s3://my-bucket/red pool.cpus=16
    cluster=attach out=s3://my-bucket/colearn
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
              volumeMounts: &mounts
                - {name: rom, mountPath: /rom, readOnly: true}
              resources:
                requests: {cpu: "2", memory: 8Gi}
                limits: {memory: 8Gi}
          volumes: &volumes
            - name: rom
              secret: {secretName: ch-ray-rom}
    workerGroupSpecs:
      - groupName: gpu
        replicas: 0
        minReplicas: 0
        maxReplicas: 1
        rayStartParams: {}
        template:
          metadata:
            annotations:
              cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
          spec:
            automountServiceAccountToken: false
            securityContext: *user
            # Say here which nodes have such GPUs, if your cluster has smaller ones too.
            nodeSelector: {}
            tolerations:
              - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
            containers:
              - name: ray
                image: my-registry/ch-ray:gpu
                imagePullPolicy: Always
                securityContext: *confined
                env: *quiet
                envFrom: *keys
                volumeMounts: *mounts
                # The disk holds the base model, and the adapters on their way to the bucket.
                resources:
                  requests: {cpu: "16", memory: 192Gi, ephemeral-storage: 200Gi}
                  limits: {cpu: "16", memory: 192Gi, nvidia.com/gpu: "2"}
            volumes: *volumes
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
