.spec: &spec
  project: default
  destination: {name: in-cluster}

plain:
  generators: [{list: {elements: [{id: a, values: {x: '1'}, nested: '{{id}}'}, {id: b}]}}]
  template:
    metadata:
      name: '{{id}}'
      annotations:
        spaces: '{{ id }} {{values.x}}'
        unknown: '{{ other }} {{.id}} {{}}'
        once: '{{nested}}'
        open: '{{id'
        braces: '{{{id}}}'
    spec: *spec

plain-unclosed:
  generators: [{list: {elements: [{id: a}]}}]
  template:
    metadata:
      name: '{{id}}'
      annotations:
        x: '{{id}} {{id'
    spec: *spec

plain-number:
  generators: [{list: {elements: [{id: a, count: 1}]}}]
  template: {metadata: {name: '{{id}}'}, spec: *spec}

plain-yaml:
  generators:
    - list:
        elementsYaml: "[{id: a, count: 1, values: {x: z}}]"
  template:
    metadata:
      name: '{{id}}'
      annotations:
        x: '{{count}} {{values.x}}'
    spec: *spec

no-parameters:
  goTemplate: true
  generators: [{list: {elements: [{}]}}]
  template:
    metadata:
      name: 'fixed'
      annotations:
        x: '{{.a}}'
    spec: *spec

no-elements:
  goTemplate: true
  generators: [{list: {elements: []}}]
  template: {metadata: {name: 'none'}, spec: *spec}

both:
  goTemplate: true
  generators:
    - list:
        elements: [{id: a, data: {key: [1, {x: null}]}}]
        elementsYaml: |
          - {id: b, flag: on, mode: 010}
  template:
    metadata:
      name: '{{.id}}'
      annotations:
        all: '{{toJson .}}'
    spec: *spec

yaml-is-no-list:
  goTemplate: true
  generators: [{list: {elementsYaml: 'a: b'}}]
  template: {metadata: {name: 'a'}, spec: *spec}

selected:
  goTemplate: true
  generators:
    - list:
        elements:
          - {id: a, url: "https://a", spec: {tier: 1, tags: [x]}}
          - {id: b, url: "https://b", spec: {tier: 1, tags: [x]}}
          - {id: c, url: "https://a", spec: {tier: 2}}
          - {id: d, url: "https://a", spec: {tier: 1, tags: [x]}, skip: false}
      selector:
        matchLabels: {url: "https://a", spec.tier: "1"}
        matchExpressions:
          - {key: spec.tags.0, operator: In, values: [x, z]}
          - {key: skip, operator: DoesNotExist}
          - {key: absent, operator: NotIn, values: [x]}
  template: {metadata: {name: '{{.id}}'}, spec: *spec}

bad-operator:
  goTemplate: true
  generators:
    - list: {elements: [{id: a}]}
      selector: {matchExpressions: [{key: id, operator: Equals, values: [a]}]}
  template: {metadata: {name: '{{.id}}'}, spec: *spec}

bad-selector-key:
  goTemplate: true
  generators:
    - list: {elements: [{id: a}]}
      selector: {matchLabels: {"path[0]": a}}
  template: {metadata: {name: '{{.id}}'}, spec: *spec}

two-in-one-item:
  goTemplate: true
  generators: [{list: {elements: [{name: a}]}, clusters: {}}, {unknown: {}}]
  template: {metadata: {name: '{{normalize .name}}'}, spec: *spec}

duplicates:
  goTemplate: true
  generators: [{list: {elements: [{id: a}, {id: b}]}}, {list: {elements: [{id: a}]}}]
  template: {metadata: {name: '{{.id}}'}, spec: *spec}

one-fault-ends-all:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators: [{list: {elements: [{id: a}]}}, {list: {elements: [{other: b}]}}]
  template: {metadata: {name: '{{.id}}'}, spec: *spec}

bad-name:
  goTemplate: true
  generators: [{list: {elements: [{id: a}, {id: B_}]}}]
  template: {metadata: {name: '{{.id}}'}, spec: *spec}

bad-label:
  goTemplate: true
  generators: [{list: {elements: [{id: a, label: ok}, {id: b, label: not ok}]}}]
  template: {metadata: {name: '{{.id}}', labels: {x: '{{.label}}'}}, spec: *spec}

bad-destination:
  goTemplate: true
  generators: [{list: {elements: [{id: a, name: prod}, {id: b}, {id: c, name: prod, server: "https://prod.example.test"}]}}]
  template:
    metadata: {name: '{{.id}}'}
    spec: {project: default, destination: {name: '{{get . "name"}}', server: '{{get . "server"}}'}}

empty-project:
  goTemplate: true
  generators: [{list: {elements: [{id: a, project: ''}]}}]
  template: {metadata: {name: a}, spec: {<<: *spec, project: '{{.project}}'}}
