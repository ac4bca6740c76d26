# A KubeRay job with GPU workers that run the networks, and CPU workers that feed them.
# Set the image (jobs/Dockerfile) and the bucket, and make a secret `kgbuild` that holds
# AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. It needs KubeRay 1.5.1 or later.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: kgbuild
spec:
  entrypoint: >-
    python -m kgbuild run s3://BUCKET/corpus --work s3://BUCKET/work
    --out s3://BUCKET/graph.nt.gz --report s3://BUCKET/report.json --ray auto --device cuda
  backoffLimit: 2  # a new attempt goes on from the work folder
  shutdownAfterJobFinishes: true
  submitterPodTemplate:
    spec:
      restartPolicy: Never
      containers:
        - name: submitter
          image: &image kgbuild:0.1.0
  rayClusterSpec:
    rayVersion: "2.61.0"  # the image's
    authOptions: { mode: token }  # KubeRay makes the token, and gives it to every pod
    headGroupSpec:
      rayStartParams: { num-cpus: "0" }  # the head lists, plans and merges
      template:
        spec:
          containers:
            - name: head
              image: *image
              envFrom: &secret
                - secretRef: { name: kgbuild }
              resources:
                limits: { cpu: "8", memory: 32Gi, ephemeral-storage: 500Gi }
    workerGroupSpecs:
      - groupName: cpu
        replicas: 4
        minReplicas: 4
        maxReplicas: 4
        rayStartParams: {}
        template:
          spec:
            containers:
              - name: worker
                image: *image
                envFrom: *secret
                resources:
                  limits: { cpu: "16", memory: 32Gi }
      - groupName: gpu
        replicas: 1
        minReplicas: 1
        maxReplicas: 1
        rayStartParams: {}
        template:
          spec:
            containers:
              - name: worker
                image: *image
                envFrom: *secret
                resources:
                  limits: { cpu: "8", memory: 32Gi, nvidia.com/gpu: "1" }
