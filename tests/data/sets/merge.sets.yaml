.spec: &spec
  project: default
  destination: {name: in-cluster}
.git: &git {repoURL: "https://example.test/platform.git", revision: HEAD}

by-environment:
  goTemplate: true
  generators:
    - merge:
        mergeKeys: [server]
        generators:
          - {clusters: {selector: {matchLabels: {enable_db: 'true'}}, values: {chart: db, version: '1'}}}
          - {clusters: {selector: {matchLabels: {env: prod}}, values: {version: '2'}}}
  template:
    metadata:
      name: '{{.nameNormalized}}'
      annotations:
        x: '{{.values}}'
    spec: *spec

later-wins:
  goTemplate: true
  generators:
    - merge:
        mergeKeys: [id, zone]
        generators:
          - {list: {elements: [{id: a, zone: 1, text: x, flag: true, list: [1], map: {x: 1, z: 1}, gone: 1}, {id: b}]}}
          - {list: {elements: [{id: a, zone: 1, text: '', flag: false, list: [], map: {z: 2}, gone: null}, {id: c}]}}
          - {list: {elements: [{id: a, zone: '1', text: other}, {id: b, zone: null, text: last}]}}
  template:
    metadata:
      name: '{{.id}}'
      annotations:
        all: '{{toJson .}}'
    spec: *spec

plain:
  generators:
    - merge:
        mergeKeys: [server]
        generators:
          - {clusters: {values: {x: '1'}}}
          - {list: {elements: [{server: "https://dev.example.test", values.x: '2'}]}}
  template:
    metadata:
      name: '{{nameNormalized}}'
      annotations:
        x: '{{values.x}}'
    spec: *spec

plain-dotted-key:
  generators:
    - merge:
        mergeKeys: [metadata.labels.env]
        generators:
          - {clusters: {selector: {matchLabels: {enable_db: 'true'}}}}
          - {list: {elements: [{metadata.labels.env: dev, x: z}]}}
  template:
    metadata:
      name: '{{nameNormalized}}'
      annotations:
        x: '{{x}}'
    spec: *spec

dotted-key:
  goTemplate: true
  generators:
    - merge:
        mergeKeys: [metadata.labels.env]
        generators:
          - {clusters: {selector: {matchLabels: {enable_db: 'true'}}}}
          - {list: {elements: [{metadata: {labels: {env: dev}}}]}}
  template: {metadata: {name: '{{.nameNormalized}}'}, spec: *spec}

a-mapping-into-strings:
  goTemplate: true
  generators:
    - merge:
        mergeKeys: [name]
        generators:
          - {clusters: {values: {x: '1'}}}
          - {list: {elements: [{name: prod, values: {x: '2'}}]}}
  template:
    metadata:
      name: '{{.nameNormalized}}'
      annotations:
        x: '{{.values}}'
    spec: *spec

key-twice:
  goTemplate: true
  generators:
    - merge:
        mergeKeys: [id]
        generators:
          - {list: {elements: [{id: a}]}}
          - {list: {elements: [{id: b}, {id: b}]}}
  template: {metadata: {name: '{{.id}}'}, spec: *spec}

one-child:
  goTemplate: true
  generators:
    - merge:
        mergeKeys: [id]
        generators:
          - {list: {elements: [{id: a}]}}
  template: {metadata: {name: '{{.id}}'}, spec: *spec}

not-filled:
  goTemplate: true
  generators:
    - merge:
        mergeKeys: [id]
        generators:
          - {list: {elements: [{id: a}]}}
          - {list: {elements: [{id: a, x: '{{.id}}'}]}}
  template:
    metadata:
      name: '{{.id}}'
      annotations:
        x: '{{.x}}'
    spec: *spec

cells-share-a-mapping:
  goTemplate: true
  generators:
    - merge:
        mergeKeys: [id, zone]
        generators:
          - matrix:
              generators:
                - {list: {elements: [{id: a, map: {x: 1}}]}}
                - {list: {elements: [{zone: e}, {zone: w}]}}
          - {list: {elements: [{id: a, zone: e, map: {x: 2}}]}}
  template:
    metadata:
      name: '{{.zone}}'
      annotations:
        x: '{{.map.x}}'
    spec: *spec

in-a-matrix:
  goTemplate: true
  generators:
    - matrix:
        generators:
          - merge:
              mergeKeys: [id]
              generators:
                - {list: {elements: [{id: a}, {id: b}]}}
                - {list: {elements: [{id: b, env: prod}]}}
          - {clusters: {selector: {matchLabels: {env: '{{default "dev" .env}}'}}}}
  template: {metadata: {name: '{{.id}}-{{.nameNormalized}}'}, spec: *spec}
