resources: [shop.yaml]
configMapGenerator:
  - {name: env, literals: [MODE=base]}
