apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: receiver
  labels: {app.kubernetes.io/name: meerkat}
spec:
  replicas: 2
  selector:
    matchLabels: {meerkat/receiver: "true"}
  template:
    metadata:
      labels: {meerkat/receiver: "true"}
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: meerkat/pi, operator: In, values: [a, b]}]
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: meerkat/pi
              labelSelector:
                matchLabels: {meerkat/receiver: "true"}
      containers:
        - name: meerkat
          image: localhost/meerkat/receiver:0.2.0
          # Every event passes through here, which repays the optimising compiler. It inlines less, to save memory.
          env:
            - name: JDK_JAVA_OPTIONS
              value: -Xmx160m -XX:TieredStopAtLevel=4 -XX:MaxInlineLevel=6 -XX:InlineSmallCode=1000 -XX:FreqInlineSize=150
          resources:
            requests: {cpu: 250m, memory: 400Mi}
            limits: {memory: 400Mi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: receiver
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {meerkat/receiver: "true"}
