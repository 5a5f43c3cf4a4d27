# Shards and their overview, each a whole site in one process. They meet at a broker of your own, which their
# definitions name: see docs/shards.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: meerkat
resources:
  - ../base
  - overview.yaml
  - shard.yaml
components:
  - ../parts/pod
replicas:
  - {name: shard, count: 2}
configMapGenerator:
  - name: settings
    literals:
      - MEERKAT_RETENTION=512MB
      - MEERKAT_LIMITS_REQUESTSIZE=4MB
