# It has no disruption budget, which could only keep its one node from being drained.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: standalone
  labels: {app.kubernetes.io/name: meerkat}
spec:
  # A second would be a site of its own.
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: meerkat}
  template:
    metadata:
      labels:
        meerkat/receiver: "true"
        meerkat/decider: "true"
        meerkat/producer: "true"
        meerkat/forwarder: "true"
        meerkat/clustering: "true"
    spec:
      containers:
        - name: meerkat
          image: localhost/meerkat/standalone:0.2.0
          args: [up]
          env: [{name: JDK_JAVA_OPTIONS, value: -Xmx640m}]
          resources:
            requests: {cpu: "1", memory: 960Mi}
            limits: {memory: 960Mi}
