a-mapping-into-strings:
  apps: []
  error: true
by-environment:
  apps:
  - metadata:
      annotations:
        x: map[chart:db version:1]
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: dev-1
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      annotations:
        x: map[chart:db version:2]
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: prod
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
cells-share-a-mapping:
  apps:
  - metadata:
      annotations:
        x: '2'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: e
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      annotations:
        x: '2'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: w
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
dotted-key:
  apps: []
  error: true
in-a-matrix:
  apps:
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a-dev-1
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: b-prod
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
key-twice:
  apps: []
  error: true
later-wins:
  apps:
  - metadata:
      annotations:
        all: '{"flag":false,"gone":null,"id":"a","list":[],"map":{"x":1,"z":2},"text":"","zone":1}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      annotations:
        all: '{"id":"b","text":"last","zone":null}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: b
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
not-filled:
  apps:
  - metadata:
      annotations:
        x: '{{.id}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
one-child:
  apps: []
  error: true
plain:
  apps:
  - metadata:
      annotations:
        x: '2'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: dev-1
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      annotations:
        x: '1'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: in-cluster
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      annotations:
        x: '1'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: prod
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
plain-dotted-key:
  apps:
  - metadata:
      annotations:
        x: z
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: dev-1
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      annotations:
        x: '{{x}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: prod
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
