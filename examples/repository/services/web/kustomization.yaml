resources:
  - ../../base
patches:
  - target: {kind: Deployment}
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/env
        value:
          - {name: ORDERS_URL, value: "http://api.orders.svc"}
      - op: add
        path: /spec/template/spec/initContainers
        value:
          - {name: fetch-catalog, image: "nginx:1.29", command: [curl, --fail, "http://api.orders.svc"]}
