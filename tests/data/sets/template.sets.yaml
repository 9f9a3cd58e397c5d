.spec: &spec
  project: default
  destination: {name: in-cluster}

.full: &full
  metadata:
    name: '{{.id}}'
    namespace: elsewhere
    labels: {kept: base, changed: base, emptied: base}
    finalizers: [example.test/one, example.test/two]
  spec:
    project: default
    destination: {name: in-cluster, namespace: base}
    source:
      repoURL: https://example.test/platform.git
      path: base
      helm:
        valueFiles: [one.yaml, two.yaml]
        valuesObject: {text: '{{.id}}', '{{.id}}-key': 1, gone: null, data: {list: [1.5, '{{.id}}']}}
    syncPolicy: {automated: {prune: true, selfHeal: false}, syncOptions: [A=b]}
    unknown: '{{fail "never rendered"}}'

whole:
  goTemplate: true
  generators: [{list: {elements: [{id: a}]}}]
  template: *full

preserved:
  goTemplate: true
  generators: [{list: {elements: [{id: a}]}}]
  template: {metadata: {name: 'a'}, spec: *spec}
  syncPolicy: {preserveResourcesOnDeletion: true}

own-template:
  goTemplate: true
  generators:
    - list:
        elements: [{id: a}]
        template:
          metadata: {labels: {changed: own, emptied: '', new: own}}
          spec:
            project: ''
            destination: {namespace: own}
            source: {repoURL: '', helm: {valueFiles: [own.yaml], valuesObject: {own: 1}}}
            syncPolicy: {automated: {prune: false, allowEmpty: true}}
    - list: {elements: [{id: b}]}
  template: *full

childs-template-is-ignored:
  goTemplate: true
  generators:
    - matrix:
        generators:
          - {list: {elements: [{id: a}], template: {metadata: {name: child}, spec: *spec}}}
          - {list: {elements: [{x: b}]}}
        template: {metadata: {labels: {own: '{{.x}}'}}, spec: *spec}
  template: {metadata: {name: '{{.id}}'}, spec: *spec}

empty-blocks:
  goTemplate: true
  generators: [{list: {elements: [{id: a, empty: ''}]}}]
  template:
    metadata: {name: a, annotations: {empty: '{{.empty}}'}}
    spec:
      <<: *spec
      source:
        repoURL: https://example.test/platform.git
        path: '{{.empty}}'
        helm: {releaseName: '{{.empty}}', skipCrds: false}
        kustomize: {forceCommonLabels: true}
        directory: {recurse: false}
        plugin: {}
      syncPolicy: {syncOptions: []}

several-sources:
  goTemplate: true
  generators: [{list: {elements: [{id: a}]}}]
  template:
    metadata: {name: a}
    spec:
      <<: *spec
      sources:
        - {repoURL: "https://example.test/charts", chart: '{{.id}}', helm: {}}
        - {repoURL: "https://example.test/platform.git", ref: values, directory: {include: '*.yaml'}}
        - repoURL: https://example.test/platform.git
          plugin: {env: [{name: A, value: ''}], parameters: [{name: b, string: ''}, {name: c, array: ['{{.id}}']}]}
      syncPolicy: {automated: {}}

template-in-a-flag:
  goTemplate: true
  generators: [{list: {elements: [{id: a}]}}]
  template: {metadata: {name: a}, spec: {<<: *spec, syncPolicy: {automated: {prune: '{{.id}}'}}}}

number-in-a-label:
  goTemplate: true
  generators: [{list: {elements: [{id: a}]}}]
  template: {metadata: {name: a, labels: {x: 1}}, spec: *spec}

patch:
  goTemplate: true
  generators: [{list: {elements: [{id: a, files: [x.yaml, z.yaml]}]}}]
  template: *full
  templatePatch: |
    metadata:
      name: renamed
      namespace: other
      labels: {changed: patched, emptied: null}
      finalizers: [example.test/three, example.test/two]
    spec:
      project: other
      unknown: 1
      source:
        path: ""
        helm:
          valueFiles:
          {{- range .files}}
            - {{.}}
          {{- end}}
          valuesObject: {text: patched, new: {x: 1, none: null}}
      syncPolicy:
        automated:

patch-directives:
  goTemplate: true
  generators: [{list: {elements: [{id: a}]}}]
  template: *full
  templatePatch: |
    metadata:
      labels: {$patch: replace, only: this}
    spec:
      syncPolicy:
        automated: {$patch: delete}

patch-in-json:
  generators: [{list: {elements: [{id: a}]}}]
  template: {metadata: {name: 'a'}, spec: *spec}
  templatePatch: |
    {"metadata": {"labels": {"id": "{{id}}"}, "finalizers": null}}

patch-is-empty:
  goTemplate: true
  generators: [{list: {elements: [{id: a}]}}]
  template: {metadata: {name: 'a'}, spec: *spec}
  templatePatch: |
    {{if .absent}}spec: {}{{end}}

patch-empties-spec:
  goTemplate: true
  generators: [{list: {elements: [{id: a}]}}]
  template: {metadata: {name: 'a'}, spec: *spec}
  templatePatch: |
    spec:

patch-in-flow-style:
  goTemplate: true
  generators: [{list: {elements: [{id: a}]}}]
  template: {metadata: {name: 'a'}, spec: *spec}
  templatePatch: |
    {metadata: {name: b}}

patch-with-a-number:
  goTemplate: true
  generators: [{list: {elements: [{id: a}]}}]
  template: {metadata: {name: 'a'}, spec: *spec}
  templatePatch: |
    metadata: {labels: {wave: 1}}

patch-is-a-list:
  goTemplate: true
  generators: [{list: {elements: [{id: a}]}}]
  template: {metadata: {name: 'a'}, spec: *spec}
  templatePatch: |
    - a

patch-deep-in-values:
  goTemplate: true
  generators: [{list: {elements: [{id: a}]}}]
  template: *full
  templatePatch: |
    spec: {source: {helm: {valuesObject: {data: {more: 1}}}}}

patch-in-any-case:
  goTemplate: true
  generators: [{list: {elements: [{id: a}]}}]
  template: *full
  templatePatch: |
    apiVersion: other/v1
    kind: Other
    spec: {source: {repoUrl: "https://example.test/other.git", helm: {ReleaseName: b}}}

patch-in-two-cases:
  goTemplate: true
  generators: [{list: {elements: [{id: a}]}}]
  template: *full
  templatePatch: |
    Metadata: {Labels: {added: "1"}}
    spec: {source: {Helm: {skipcrds: true, Parameters: [{name: tag, value: "1", forcestring: true}]}}}

patch-leaves-gaps:
  goTemplate: true
  generators: [{list: {elements: [{id: a}]}}]
  template: {metadata: {name: a, annotations: {lost: "1"}}, spec: *spec}
  templatePatch: |
    # Nothing follows some keys.
    metadata:
      annotations:
    spec:
      info: [{name: a}]
      sources:
        - helm:
            valueFiles:
            parameters: [{name: a, value: }]
      syncPolicy:
        syncOptions:
          -
