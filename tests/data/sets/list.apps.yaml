bad-destination:
  apps:
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a
    spec:
      destination:
        name: prod
      project: default
  error: true
bad-label:
  apps:
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      labels:
        x: ok
      name: a
    spec:
      destination:
        name: in-cluster
      project: default
  error: true
bad-name:
  apps:
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a
    spec:
      destination:
        name: in-cluster
      project: default
  error: true
bad-operator:
  apps: []
  error: true
bad-selector-key:
  apps: []
  error: true
both:
  apps:
  - metadata:
      annotations:
        all: '{"data":{"key":[1,{"x":null}]},"id":"a"}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      annotations:
        all: '{"flag":true,"id":"b","mode":8}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: b
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
duplicates:
  apps:
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: b
    spec:
      destination:
        name: in-cluster
      project: default
  error: true
empty-project:
  apps: []
  error: true
no-elements:
  apps: []
  error: false
no-parameters:
  apps:
  - metadata:
      annotations:
        x: '{{.a}}'
      name: fixed
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
one-fault-ends-all:
  apps: []
  error: true
plain:
  apps:
  - metadata:
      annotations:
        braces: '{{{id}}}'
        once: '{{id}}'
        open: '{{id'
        spaces: a 1
        unknown: '{{ other }} {{.id}} {{}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      annotations:
        braces: '{{{id}}}'
        once: '{{nested}}'
        open: '{{id'
        spaces: b {{values.x}}
        unknown: '{{ other }} {{.id}} {{}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: b
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
plain-number:
  apps: []
  error: true
plain-unclosed:
  apps: []
  error: true
plain-yaml:
  apps:
  - metadata:
      annotations:
        x: '{{count}} {{values.x}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
selected:
  apps:
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
two-in-one-item:
  apps:
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: dev-1
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: in-cluster
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: prod
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
yaml-is-no-list:
  apps: []
  error: true
