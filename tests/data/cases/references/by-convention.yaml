# No row knows these kinds, but a field that ends in `Ref` names an object.
# expect: Topic/orders >= Broker/main
# expect: Topic/other = 0
apiVersion: v1
kind: ConfigMap
metadata: {name: first}
---
apiVersion: queues.example.com/v1
kind: Broker
metadata: {name: main, annotations: {argocd-dag/depends-on: ConfigMap/first}}
---
apiVersion: queues.example.com/v1
kind: Topic
metadata: {name: orders}
spec: {brokerRef: {name: main}}
---
apiVersion: queues.example.com/v1
kind: Topic
metadata: {name: other}
spec: {brokerRef: {name: elsewhere}}
