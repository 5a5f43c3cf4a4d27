apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: producer
  labels: {app.kubernetes.io/name: meerkat}
spec:
  replicas: 2
  selector:
    matchLabels: {meerkat/producer: "true"}
  template:
    metadata:
      labels: {meerkat/producer: "true"}
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: meerkat/pi, operator: In, values: [a, c]}]
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: meerkat/pi
              labelSelector:
                matchLabels: {meerkat/producer: "true"}
      containers:
        - name: meerkat
          image: localhost/meerkat/producer:0.2.0
          env: [{name: JDK_JAVA_OPTIONS, value: -Xmx160m}]
          resources:
            requests: {cpu: 250m, memory: 400Mi}
            limits: {memory: 400Mi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: producer
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {meerkat/producer: "true"}
