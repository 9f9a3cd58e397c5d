childs-template-is-ignored:
  apps:
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      labels:
        own: b
      name: a
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
empty-blocks:
  apps:
  - metadata:
      annotations:
        empty: ''
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a
    spec:
      destination:
        name: in-cluster
      project: default
      source:
        plugin: {}
        repoURL: https://example.test/platform.git
  error: false
number-in-a-label:
  apps: []
  error: true
own-template:
  apps:
  - metadata:
      finalizers:
      - example.test/one
      - example.test/two
      labels:
        changed: own
        emptied: base
        kept: base
        new: own
      name: a
    spec:
      destination:
        name: in-cluster
        namespace: own
      project: default
      source:
        helm:
          valueFiles:
          - own.yaml
          valuesObject:
            own: 1
        path: base
        repoURL: https://example.test/platform.git
      syncPolicy:
        automated:
          allowEmpty: true
          prune: true
          selfHeal: false
        syncOptions:
        - A=b
  - metadata:
      finalizers:
      - example.test/one
      - example.test/two
      labels:
        changed: base
        emptied: base
        kept: base
      name: b
    spec:
      destination:
        name: in-cluster
        namespace: base
      project: default
      source:
        helm:
          valueFiles:
          - one.yaml
          - two.yaml
          valuesObject:
            b-key: 1
            data:
              list:
              - 1.5
              - b
            text: b
        path: base
        repoURL: https://example.test/platform.git
      syncPolicy:
        automated:
          prune: true
          selfHeal: false
        syncOptions:
        - A=b
  error: false
patch:
  apps:
  - metadata:
      finalizers:
      - example.test/three
      - example.test/one
      - example.test/two
      labels:
        changed: patched
        kept: base
      name: renamed
    spec:
      destination:
        name: in-cluster
        namespace: base
      project: default
      source:
        helm:
          valueFiles:
          - x.yaml
          - z.yaml
          valuesObject:
            a-key: 1
            data:
              list:
              - 1.5
              - a
            new:
              x: 1
            text: patched
        repoURL: https://example.test/platform.git
      syncPolicy:
        syncOptions:
        - A=b
  error: false
patch-deep-in-values:
  apps: []
  error: true
patch-directives:
  apps:
  - metadata:
      finalizers:
      - example.test/one
      - example.test/two
      labels:
        only: this
      name: a
    spec:
      destination:
        name: in-cluster
        namespace: base
      project: default
      source:
        helm:
          valueFiles:
          - one.yaml
          - two.yaml
          valuesObject:
            a-key: 1
            data:
              list:
              - 1.5
              - a
            text: a
        path: base
        repoURL: https://example.test/platform.git
      syncPolicy:
        automated: {}
        syncOptions:
        - A=b
  error: false
patch-empties-spec:
  apps: []
  error: true
patch-in-any-case:
  apps:
  - metadata:
      finalizers:
      - example.test/one
      - example.test/two
      labels:
        changed: base
        emptied: base
        kept: base
      name: a
    spec:
      destination:
        name: in-cluster
        namespace: base
      project: default
      source:
        helm:
          releaseName: b
          valueFiles:
          - one.yaml
          - two.yaml
          valuesObject:
            a-key: 1
            data:
              list:
              - 1.5
              - a
            text: a
        path: base
        repoURL: https://example.test/other.git
      syncPolicy:
        automated:
          prune: true
          selfHeal: false
        syncOptions:
        - A=b
  error: false
patch-in-flow-style:
  apps: []
  error: true
patch-in-json:
  apps:
  - metadata:
      labels:
        id: a
      name: a
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
patch-in-two-cases:
  apps:
  - metadata:
      finalizers:
      - example.test/one
      - example.test/two
      labels:
        added: '1'
        changed: base
        emptied: base
        kept: base
      name: a
    spec:
      destination:
        name: in-cluster
        namespace: base
      project: default
      source:
        helm:
          parameters:
          - forceString: true
            name: tag
            value: '1'
          skipCrds: true
          valueFiles:
          - one.yaml
          - two.yaml
          valuesObject:
            a-key: 1
            data:
              list:
              - 1.5
              - a
            text: a
        path: base
        repoURL: https://example.test/platform.git
      syncPolicy:
        automated:
          prune: true
          selfHeal: false
        syncOptions:
        - A=b
  error: false
patch-is-a-list:
  apps: []
  error: true
patch-is-empty:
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
patch-leaves-gaps:
  apps:
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a
    spec:
      destination:
        name: in-cluster
      info:
      - name: a
        value: ''
      project: default
      sources:
      - helm:
          parameters:
          - name: a
        repoURL: ''
      syncPolicy:
        syncOptions:
        - ''
  error: false
patch-with-a-number:
  apps: []
  error: true
preserved:
  apps:
  - metadata:
      name: a
    spec:
      destination:
        name: in-cluster
      project: default
  error: false
several-sources:
  apps:
  - metadata:
      finalizers:
      - resources-finalizer.argocd.argoproj.io
      name: a
    spec:
      destination:
        name: in-cluster
      project: default
      sources:
      - chart: a
        helm: {}
        repoURL: https://example.test/charts
      - directory:
          include: '*.yaml'
        ref: values
        repoURL: https://example.test/platform.git
      - plugin:
          env:
          - name: A
            value: ''
          parameters:
          - name: b
            string: ''
          - array:
            - a
            name: c
        repoURL: https://example.test/platform.git
      syncPolicy:
        automated: {}
  error: false
template-in-a-flag:
  apps: []
  error: true
whole:
  apps:
  - metadata:
      finalizers:
      - example.test/one
      - example.test/two
      labels:
        changed: base
        emptied: base
        kept: base
      name: a
    spec:
      destination:
        name: in-cluster
        namespace: base
      project: default
      source:
        helm:
          valueFiles:
          - one.yaml
          - two.yaml
          valuesObject:
            a-key: 1
            data:
              list:
              - 1.5
              - a
            text: a
        path: base
        repoURL: https://example.test/platform.git
      syncPolicy:
        automated:
          prune: true
          selfHeal: false
        syncOptions:
        - A=b
  error: false
