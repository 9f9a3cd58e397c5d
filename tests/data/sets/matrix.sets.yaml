.spec: &spec
  project: default
  destination: {name: in-cluster}
.git: &git {repoURL: "https://example.test/platform.git", revision: HEAD}

first-wins:
  goTemplate: true
  generators:
    - matrix:
        generators:
          - {list: {elements: [{id: a, both: '', map: {x: 1, z: null}, list: [1]}]}}
          - {list: {elements: [{both: b, map: {x: 2, w: 2, z: 2}, list: [2, 3], gone: null}]}}
  template:
    metadata:
      name: '{{.id}}'
      annotations:
        all: '{{toJson .}}'
    spec: *spec

plain:
  generators:
    - matrix:
        generators:
          - {git: {<<: *git, directories: [{path: 'apps/[aW]*'}]}}
          - {clusters: {selector: {matchLabels: {enable_db: 'true'}}}}
  template: {metadata: {name: '{{path.basenameNormalized}}-{{nameNormalized}}'}, spec: *spec}

plain-agree:
  generators:
    - matrix:
        generators:
          - {list: {elements: [{id: a}]}}
          - {list: {elementsYaml: '[{id: a, count: 1000000, map: {x: [1]}}]'}}
  template:
    metadata:
      name: '{{id}}'
      annotations:
        x: '{{count}} {{map}}'
    spec: *spec

plain-disagree:
  generators:
    - matrix:
        generators:
          - {list: {elements: [{id: a}]}}
          - {list: {elements: [{id: b}]}}
  template: {metadata: {name: '{{id}}'}, spec: *spec}

files-for-each-cluster:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
    - matrix:
        generators:
          - {clusters: {selector: {matchLabels: {enable_db: 'true'}}}}
          - {git: {<<: *git, files: [{path: 'envs/{{.metadata.labels.env}}.json'}]}}
  template: {metadata: {name: '{{.nameNormalized}}-{{.zone}}'}, spec: *spec}

clusters-for-each-file:
  generators:
    - matrix:
        generators:
          - {git: {<<: *git, files: [{path: 'envs/*.json'}]}}
          - {clusters: {selector: {matchLabels: {env: '{{env}}'}}}}
  template: {metadata: {name: '{{nameNormalized}}-{{zone}}'}, spec: *spec}

repository-of-a-cluster:
  goTemplate: true
  generators:
    - matrix:
        generators:
          - {clusters: {selector: {matchLabels: {env: dev}}}}
          - {git: {repoURL: '{{.metadata.annotations.repo}}', revision: main, files: [{path: root.yaml}]}}
  template: {metadata: {name: '{{.nameNormalized}}'}, spec: *spec}

elements-from-a-file:
  goTemplate: true
  generators:
    - matrix:
        generators:
          - {git: {<<: *git, files: [{path: 'envs/prod.json'}]}}
          - {list: {elementsYaml: '{{.charts | toJson}}'}}
  template:
    metadata:
      name: '{{.chart}}'
      annotations:
        wave: '{{.wave}}'
    spec: *spec

values-of-either:
  goTemplate: true
  generators:
    - matrix:
        generators:
          - {list: {elements: [{id: a}]}}
          - git:
              <<: *git
              files: [{path: root.yaml}]
              values: {first: '{{.id}}', own: '{{.name}}', mixed: '{{.id}} {{.name}}'}
  template:
    metadata:
      name: '{{.id}}'
      annotations:
        x: '{{.values}}'
    spec: *spec

two-with-values:
  goTemplate: true
  generators:
    - matrix:
        generators:
          - {clusters: {selector: {matchLabels: {env: dev}}, values: {x: '1'}}}
          - {git: {<<: *git, files: [{path: root.yaml}], values: {x: '2', z: '2'}}}
  template:
    metadata:
      name: 'a'
      annotations:
        x: '{{.values}}'
    spec: *spec

strings-into-a-mapping:
  goTemplate: true
  generators:
    - matrix:
        generators:
          - {clusters: {selector: {matchLabels: {env: dev}}, values: {x: '1'}}}
          - {list: {elements: [{values: {z: 2}}]}}
  template:
    metadata:
      name: 'a'
      annotations:
        x: '{{.values}} {{index .values "absent"}}'
    spec: *spec

a-mapping-into-strings:
  goTemplate: true
  generators:
    - matrix:
        generators:
          - {list: {elements: [{values: {z: '2'}}]}}
          - {clusters: {values: {x: '1'}}}
  template:
    metadata:
      name: '{{.nameNormalized}}'
      annotations:
        x: '{{.values}}'
    spec: *spec

selector-is-not-filled:
  goTemplate: true
  generators:
    - matrix:
        generators:
          - {list: {elements: [{id: a}]}}
          - {list: {elements: [{x: a}, {x: b}]}, selector: {matchLabels: {x: '{{.id}}'}}}
  template: {metadata: {name: '{{.x}}'}, spec: *spec}

nested:
  goTemplate: true
  generators:
    - matrix:
        generators:
          - {list: {elements: [{id: a}, {id: b}]}}
          - matrix:
              generators:
                - {list: {elements: [{x: a}, {x: b}]}, selector: {matchLabels: {x: '{{.id}}'}}}
                - {git: {repoURL: "https://example.test/platform.git", files: [{path: root.yaml}]}}
      selector: {matchLabels: {id: b}}
  template: {metadata: {name: '{{.id}}-{{.x}}-{{.name}}'}, spec: *spec}

nested-twice:
  goTemplate: true
  generators:
    - matrix:
        generators:
          - {list: {elements: [{id: a}]}}
          - matrix:
              generators:
                - {list: {elements: [{x: a}]}}
                - matrix:
                    generators:
                      - {list: {elements: [{w: a}]}}
                      - {list: {elements: [{z: a}]}}
  template: {metadata: {name: 'a'}, spec: *spec}

one-child:
  goTemplate: true
  generators:
    - matrix:
        generators:
          - {list: {elements: [{id: a}]}}
  template: {metadata: {name: 'a'}, spec: *spec}

three-children:
  goTemplate: true
  generators:
    - matrix:
        generators:
          - {list: {elements: [{id: a}]}}
          - {list: {elements: [{x: a}]}}
          - {list: {elements: [{z: a}]}}
  template: {metadata: {name: 'a'}, spec: *spec}

two-in-one-child:
  goTemplate: true
  generators:
    - matrix:
        generators:
          - {list: {elements: [{id: a}]}}
          - {list: {elements: [{x: a}]}, clusters: {}}
  template: {metadata: {name: 'a'}, spec: *spec}

empty-first:
  goTemplate: true
  generators:
    - matrix:
        generators:
          - {list: {elements: []}}
          - {git: *git}
  template: {metadata: {name: 'a'}, spec: *spec}

nested-in-any-case:
  goTemplate: true
  generators:
    - matrix:
        generators:
          - {list: {elements: [{id: a}]}}
          - matrix:
              Generators:
                - {List: {Elements: [{Id: b}]}}
                - {Git: {repoUrl: "https://example.test/platform.git", Revision: HEAD, Directories: [{Path: 'apps/a*'}]}}
  template: {metadata: {name: '{{.id}}-{{.Id}}-{{.path.basenameNormalized}}'}, spec: *spec}
