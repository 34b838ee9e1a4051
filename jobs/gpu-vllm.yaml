# A sweep with open weights that vLLM serves. Each worker has its own server, on its pod's loopback.
# `make kubernetes JOB=gpu-vllm` applies it, with your registry and bucket: see docs/sweeps.md.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: ch-gpu-vllm
spec:
  # Two shells read this line in turn, so keep quotes, spaces in values and $ out of it.
  entrypoint: >-
    ch sweep model=vllm model.name=Qwen/Qwen3-VL-8B-Instruct harness=minimal,continual seed=0,1,2
    limits.hours=24 pool.cpus=2 pool.runs=16 cluster=attach out=s3://my-bucket/gpu-vllm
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
      - groupName: vllm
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
            # A sidecar (Kubernetes 1.29 or later): the worker joins Ray only once the server answers.
            initContainers:
              - name: vllm
                image: vllm/vllm-openai:v0.32.0
                restartPolicy: Always
                command: [vllm, serve, Qwen/Qwen3-VL-8B-Instruct]
                args:
                  - --host=127.0.0.1
                  - --port=8000
                  - --max-model-len=32768
                  - --enable-auto-tool-choice
                  - --tool-call-parser=hermes
                  - --enable-prompt-tokens-details
                securityContext: *confined
                env:
                  # The image has no user 1000, and torch asks for a name.
                  - {name: USER, value: vllm}
                  - {name: HOME, value: /home/vllm}
                  - {name: VLLM_NO_USAGE_STATS, value: "1"}
                  - name: HF_TOKEN
                    valueFrom:
                      secretKeyRef: {name: ch-ray-keys, key: HF_TOKEN, optional: true}
                startupProbe:
                  exec:
                    command: [python3, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health')"]
                  periodSeconds: 10
                  timeoutSeconds: 5
                  failureThreshold: 180
                resources:
                  requests: {cpu: "4", memory: 32Gi}
                  limits: {memory: 32Gi, nvidia.com/gpu: "1"}
                volumeMounts:
                  - {name: vllm-home, mountPath: /home/vllm}
                  - {name: vllm-memory, mountPath: /dev/shm}
            volumes:
              - {name: vllm-home, emptyDir: {}}
              - {name: vllm-memory, emptyDir: {medium: Memory}}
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
