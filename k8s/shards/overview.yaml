# It alone has the labels of the five Services, so the Ingress leads here.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: overview
  labels: {app.kubernetes.io/name: meerkat}
spec:
  # A second would tell people of every alarm again.
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: meerkat, meerkat/role: overview}
  template:
    metadata:
      labels:
        meerkat/role: overview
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
