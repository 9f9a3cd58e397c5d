directories:
  apps:
  - metadata:
      annotations:
        all: '{"path":{"basename":"api","basenameNormalized":"api","path":"apps/api","segments":["apps","api"]},"values":{"own":"api"}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: api
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      annotations:
        all: '{"path":{"basename":"Web_UI","basenameNormalized":"web-ui","path":"apps/Web_UI","segments":["apps","Web_UI"]},"values":{"own":"Web_UI"}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: web-ui
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
directories-at-the-top:
  apps:
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: apps
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: broken
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: envs
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: links
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
directories-classes:
  apps:
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: apps-old
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: envs
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
directories-no-match:
  apps: []
  error: false
directories-plain:
  apps:
  - metadata:
      annotations:
        x: apps/api/deep apps deep {{p.path[3]}} deep {{path}}
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: deep
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
directories-two-stars:
  apps:
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: apps-api
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: apps-old
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: apps-web-ui
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
files:
  apps:
  - metadata:
      annotations:
        all: '{"account":123456789012,"mode":420,"name":"api","none":null,"p":{"path":{"basename":"api","basenameNormalized":"api","filename":"app.yaml","filenameNormalized":"app.yaml","path":"apps/api","segments":["apps","api"]}},"public":true,"ratio":0.5,"replicas":2,"tags":["a","b"],"team":{"name":"Blue Team","size":3},"values":{"own":"file"}}'
        numbers: 2 1.23456789012e+11 0.5 <no value>
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: api
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      annotations:
        all: '{"name":"web","p":{"path":{"basename":"Web_UI","basenameNormalized":"web-ui","filename":"app.yaml","filenameNormalized":"app.yaml","path":"apps/Web_UI","segments":["apps","Web_UI"]}},"path":"mine","replicas":1}'
        numbers: 1 <no value> <no value> <no value>
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: web
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
files-absolute:
  apps: []
  error: true
files-at-the-top:
  apps:
  - metadata:
      annotations:
        all: '{"name":"root","path":{"basename":"links","basenameNormalized":"links","filename":"file.yaml","filenameNormalized":"file.yaml","path":"links","segments":["links"]}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: root-file.yaml
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      annotations:
        all: '{"name":"root","path":{"basename":".","basenameNormalized":"","filename":"root.yaml","filenameNormalized":"root.yaml","path":".","segments":["."]}}'
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: root-root.yaml
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
files-cleaned:
  apps:
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: apps-api-app.yaml
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
files-excluded:
  apps:
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: apps-api-app.yaml
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: apps-old-empty.yaml
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
files-link-to-directory:
  apps: []
  error: true
files-lose-their-values:
  apps:
  - metadata:
      annotations:
        x: map[x:z]
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: api
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
files-malformed:
  apps: []
  error: true
files-of-text:
  apps: []
  error: true
files-outside:
  apps: []
  error: true
files-plain:
  apps:
  - metadata:
      annotations:
        nested: b {{tags}} 3 file Blue Team
        path: apps/api api app.yaml app.yaml
        scalars: 2 1.23456789012e+11 0.5 true 420 <nil>
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: api
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
files-star-crosses-slash:
  apps:
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: apps-api-app.yaml
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: apps-api-deep-app.yaml
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: apps-hidden-app.yaml
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: apps-web-ui-app.yaml
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
files-two-stars:
  apps:
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: apps-api-deep-app.yaml
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
files-with-lists:
  apps:
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: dev-a
    spec:
      destination:
        name: in-cluster
      project: default
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: dev-b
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
neither:
  apps: []
  error: true
no-revision:
  apps: []
  error: true
