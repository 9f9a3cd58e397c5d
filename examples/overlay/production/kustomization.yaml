resources: [../base]
namePrefix: prod-
namespace: shop
replicas:
  - {name: api, count: 3}
