# Each pod is a site of its own, and the overview knows it by the pod's name. kustomization.yaml says how many there are.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: shard
  labels: {app.kubernetes.io/name: meerkat}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: meerkat, meerkat/role: shard}
  template:
    metadata:
      labels: {meerkat/role: shard}
    spec:
      # A second shard on a machine would add no capacity.
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {meerkat/role: shard}
      containers:
        - name: meerkat
          image: localhost/meerkat/standalone:0.2.0
          args: [up]
          env: [{name: JDK_JAVA_OPTIONS, value: -Xmx640m}]
          resources:
            requests: {cpu: "1", memory: 960Mi}
            limits: {memory: 960Mi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: shard
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {meerkat/role: shard}
