a-mapping-into-strings:
  apps: []
  error: true
clusters-for-each-file:
  apps:
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: dev-1-a
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: dev-1-b
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: prod-a
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
elements-from-a-file:
  apps:
  - metadata:
      annotations:
        wave: '1'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: db
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      annotations:
        wave: '2'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: mq
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
empty-first:
  apps: []
  error: false
files-for-each-cluster:
  apps:
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: dev-1-a
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: dev-1-b
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: prod-a
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
first-wins:
  apps:
  - metadata:
      annotations:
        all: '{"both":"","id":"a","list":[1],"map":{"w":2,"x":1,"z":null}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
nested:
  apps:
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: b-b-root
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
nested-in-any-case:
  apps:
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a-b-api
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
nested-twice:
  apps: []
  error: true
one-child:
  apps: []
  error: true
plain:
  apps:
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: api-dev-1
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: api-prod
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: web-ui-dev-1
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: web-ui-prod
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
plain-agree:
  apps:
  - metadata:
      annotations:
        x: 1e+06 map[x:[1]]
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
plain-disagree:
  apps: []
  error: true
repository-of-a-cluster:
  apps:
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: dev-1
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
selector-is-not-filled:
  apps: []
  error: false
strings-into-a-mapping:
  apps:
  - metadata:
      annotations:
        x: map[x:1 z:2] <no value>
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
three-children:
  apps: []
  error: true
two-in-one-child:
  apps: []
  error: true
two-with-values:
  apps:
  - metadata:
      annotations:
        x: map[x:1 z:2]
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
values-of-either:
  apps:
  - metadata:
      annotations:
        x: map[first:a mixed:<no value> root own:root]
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
