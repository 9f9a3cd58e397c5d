resources:
  - ../../base
  - queue.yaml
