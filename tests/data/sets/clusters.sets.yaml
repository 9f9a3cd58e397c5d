.spec: &spec
  project: default
  destination: {name: in-cluster}

all:
  goTemplate: true
  generators: [{clusters: {values: {own: '{{.name}}!', other: '{{.values.own}}'}}}]
  template:
    metadata: {name: '{{.nameNormalized}}', annotations: {all: '{{toJson .}}'}}
    spec: {project: default, destination: {server: '{{.server}}'}}

plain:
  generators: [{clusters: {values: {own: '{{metadata.labels.env}}'}}}]
  template:
    metadata:
      name: '{{nameNormalized}}'
      annotations:
        x: '{{name}} {{server}} {{project}} {{metadata.annotations.team}} {{values.own}}'
    spec: *spec

only-secrets:
  goTemplate: true
  generators: [{clusters: {selector: {matchLabels: {argocd.argoproj.io/secret-type: cluster}}}}]
  template: {metadata: {name: '{{.nameNormalized}}'}, spec: *spec}

expressions:
  goTemplate: true
  generators:
    - clusters:
        selector: {matchExpressions: [{key: env, operator: NotIn, values: [prod]}]}
  template: {metadata: {name: '{{.nameNormalized}}'}, spec: *spec}

bad-label-value:
  goTemplate: true
  generators: [{clusters: {selector: {matchLabels: {env: a b}}}}]
  template: {metadata: {name: '{{.nameNormalized}}'}, spec: *spec}

selected-afterwards:
  goTemplate: true
  generators: [{clusters: {}, selector: {matchLabels: {metadata.labels.env: prod}}}]
  template: {metadata: {name: '{{.nameNormalized}}'}, spec: *spec}

flat:
  goTemplate: true
  generators: [{clusters: {flatList: true, values: {x: z}}}]
  template:
    metadata:
      name: 'flat'
      annotations:
        names: '{{$all := list}}{{range .clusters}}{{$all = append $all (print .name .values.x)}}{{end}}{{sortAlpha $all}}'
    spec: *spec

flat-and-empty:
  goTemplate: true
  generators: [{clusters: {flatList: true, selector: {matchLabels: {env: none}}}}]
  template:
    metadata:
      name: 'flat'
      annotations:
        count: '{{len .clusters}}'
    spec: *spec

.prod: &prod {clusters: {selector: {matchLabels: {env: prod}}}}

labels-are-strings:
  goTemplate: true
  generators: [*prod]
  template:
    metadata:
      name: 'prod'
      annotations:
        index: '[{{index .metadata.labels "absent"}}] [{{index .metadata "absent"}}]'
        field: '{{.metadata.labels.absent}}'
        range: '{{len .metadata.labels}}{{range $k, $v := .metadata.labels}} {{$k}}={{$v}}{{end}}'
        print: '{{.metadata.labels}} {{typeOf .metadata.labels}}'
    spec: *spec

labels-with-zero:
  goTemplate: true
  goTemplateOptions: [missingkey=zero]
  generators: [*prod]
  template:
    metadata:
      name: 'prod'
      annotations:
        x: '[{{.metadata.labels.absent}}] [{{.absent}}]'
    spec: *spec

labels-are-no-dict:
  goTemplate: true
  generators: [*prod]
  template:
    metadata:
      name: 'prod'
      annotations:
        x: '{{hasKey .metadata.labels "env"}}'
    spec: *spec

labels-cant-be-dug:
  goTemplate: true
  generators: [*prod]
  template:
    metadata:
      name: 'prod'
      annotations:
        x: '{{dig "labels" "env" "" .metadata}}'
    spec: *spec

no-annotations:
  goTemplate: true
  generators: [*prod]
  template:
    metadata:
      name: 'prod'
      annotations:
        x: '{{index .metadata.annotations "team"}}'
    spec: *spec
