name: web
replicas: 1
path: mine
---
name: second-document
