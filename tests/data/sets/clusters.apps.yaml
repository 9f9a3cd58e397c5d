all:
  apps:
  - metadata:
      annotations:
        all: '{"metadata":{"annotations":{"repo":"https://example.test/platform.git","team":"blue"},"labels":{"argocd.argoproj.io/secret-type":"cluster","enable_db":"true","env":"dev"}},"name":"Dev_1","nameNormalized":"dev-1","project":"","server":"https://dev.example.test","values":{"other":"\u003cno value\u003e","own":"Dev_1!"}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: dev-1
    spec:
      destination:
        server: https://dev.example.test
      project: default
  - metadata:
      annotations:
        all: '{"name":"in-cluster","nameNormalized":"in-cluster","project":"","server":"https://kubernetes.default.svc","values":{"other":"\u003cno value\u003e","own":"in-cluster!"}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: in-cluster
    spec:
      destination:
        server: https://kubernetes.default.svc
      project: default
  - metadata:
      annotations:
        all: '{"metadata":{"labels":{"argocd.argoproj.io/secret-type":"cluster","enable_db":"true","env":"prod","version":"1.31"}},"name":"prod","nameNormalized":"prod","project":"default","server":"https://prod.example.test","values":{"other":"\u003cno value\u003e","own":"prod!"}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: prod
    spec:
      destination:
        server: https://prod.example.test
      project: default
  error: false
bad-label-value:
  apps: []
  error: true
expressions:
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
flat:
  apps:
  - metadata:
      annotations:
        names: '[Dev_1z in-clusterz prodz]'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: flat
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
flat-and-empty:
  apps:
  - metadata:
      annotations:
        count: '0'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: flat
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
labels-are-no-dict:
  apps: []
  error: true
labels-are-strings:
  apps:
  - metadata:
      annotations:
        field: <no value>
        index: '[] [<no value>]'
        print: map[argocd.argoproj.io/secret-type:cluster enable_db:true env:prod version:1.31] map[string]string
        range: 4 argocd.argoproj.io/secret-type=cluster enable_db=true env=prod version=1.31
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: prod
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
labels-cant-be-dug:
  apps: []
  error: true
labels-with-zero:
  apps:
  - metadata:
      annotations:
        x: '[] [<no value>]'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: prod
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
no-annotations:
  apps: []
  error: true
only-secrets:
  apps:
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
      name: prod
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
plain:
  apps:
  - metadata:
      annotations:
        x: Dev_1 https://dev.example.test  blue dev
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: dev-1
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      annotations:
        x: in-cluster https://kubernetes.default.svc  {{metadata.annotations.team}} {{metadata.labels.env}}
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: in-cluster
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      annotations:
        x: prod https://prod.example.test default {{metadata.annotations.team}} prod
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: prod
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
selected-afterwards:
  apps:
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: prod
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
