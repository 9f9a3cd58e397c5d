resources:
  - service.yaml
