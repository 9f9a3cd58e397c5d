.spec: &spec
  project: default
  destination: {name: in-cluster}
.git: &git {repoURL: "https://example.test/platform.git", revision: HEAD}

directories:
  goTemplate: true
  generators:
    - git:
        <<: *git
        directories: [{path: apps/old, exclude: true}, {path: 'apps/*'}]
        files: [{path: root.yaml}]
        values: {own: '{{.path.basename}}'}
  template:
    metadata:
      name: '{{.path.basenameNormalized}}'
      annotations:
        all: '{{toJson .}}'
    spec: *spec

directories-plain:
  generators: [{git: {<<: *git, directories: [{path: 'apps/*/*'}], pathParamPrefix: p}}]
  template:
    metadata:
      name: '{{p.path.basenameNormalized}}'
      annotations:
        x: '{{p.path}} {{p.path[0]}} {{p.path[2]}} {{p.path[3]}} {{p.path.basename}} {{path}}'
    spec: *spec

directories-at-the-top:
  goTemplate: true
  generators: [{git: {<<: *git, directories: [{path: '*'}]}}]
  template: {metadata: {name: '{{normalize .path.path}}'}, spec: *spec}

directories-two-stars:
  goTemplate: true
  generators: [{git: {<<: *git, directories: [{path: 'apps/**'}, {path: 'links/*'}]}}]
  template: {metadata: {name: '{{normalize .path.path}}'}, spec: *spec}

directories-classes:
  goTemplate: true
  generators: [{git: {<<: *git, directories: [{path: 'apps/[^a-n]??'}, {path: '[!b]pps'}, {path: 'env[a-z]'}]}}]
  template: {metadata: {name: '{{normalize .path.path}}'}, spec: *spec}

directories-no-match:
  goTemplate: true
  generators: [{git: {<<: *git, directories: [{path: './apps/*'}, {path: 'apps/*/'}, {path: 'apps/{api,old}'}, {path: 'apps/['}, {path: '.'}, {path: 'apps/.hidden'}]}}]
  template: {metadata: {name: '{{normalize .path.path}}'}, spec: *spec}

files:
  goTemplate: true
  generators: [{git: {<<: *git, files: [{path: apps/api/app.yaml}, {path: 'apps/W*'}], pathParamPrefix: p}}]
  template:
    metadata:
      name: '{{.name}}'
      annotations:
        all: '{{toJson .}}'
        numbers: '{{.replicas}} {{.account}} {{.ratio}} {{.none}}'
    spec: *spec

files-plain:
  generators: [{git: {<<: *git, files: [{path: apps/api/app.yaml}], values: {x: '{{team.name}}'}}}]
  template:
    metadata:
      name: '{{name}}'
      annotations:
        scalars: '{{replicas}} {{account}} {{ratio}} {{public}} {{mode}} {{none}}'
        nested: '{{tags.1}} {{tags}} {{team.size}} {{values.own}} {{values.x}}'
        path: '{{path}} {{path[1]}} {{path.filename}} {{path.filenameNormalized}}'
    spec: *spec

files-lose-their-values:
  goTemplate: true
  generators: [{git: {<<: *git, files: [{path: apps/api/app.yaml}], values: {x: z}}}]
  template:
    metadata:
      name: '{{.name}}'
      annotations:
        x: '{{.values}}'
    spec: *spec

files-star-crosses-slash:
  goTemplate: true
  generators: [{git: {<<: *git, files: [{path: 'apps/*/app.yaml'}]}}]
  template: {metadata: {name: '{{normalize (print .path.path "-" .path.filename) | replace "-." "-"}}'}, spec: *spec}

files-two-stars:
  goTemplate: true
  generators: [{git: {<<: *git, files: [{path: '**/root.yaml'}, {path: 'apps/api/**/app.yaml'}]}}]
  template: {metadata: {name: '{{normalize (print .path.path "-" .path.filename) | replace "-." "-"}}'}, spec: *spec}

files-excluded:
  goTemplate: true
  generators: [{git: {<<: *git, files: [{path: '*/deep/*', exclude: true}, {path: apps/api}, {path: apps/old/}]}}]
  template: {metadata: {name: '{{normalize (print .path.path "-" .path.filename) | replace "-." "-"}}'}, spec: *spec}

files-cleaned:
  goTemplate: true
  generators: [{git: {<<: *git, files: [{path: './apps//old/../api/app.yaml'}, {path: 'apps/ol'}, {path: 'apps/{old,api}/*'}]}}]
  template: {metadata: {name: '{{normalize (print .path.path "-" .path.filename) | replace "-." "-"}}'}, spec: *spec}

files-at-the-top:
  goTemplate: true
  generators: [{git: {<<: *git, files: [{path: 'root.yaml'}, {path: 'links/file.yaml'}]}}]
  template:
    metadata:
      name: '{{.name}}-{{.path.filenameNormalized}}'
      annotations:
        all: '{{toJson .}}'
    spec: *spec

files-with-lists:
  goTemplate: true
  generators: [{git: {<<: *git, files: [{path: 'envs/*.json'}]}}]
  template: {metadata: {name: '{{.env}}-{{.zone}}'}, spec: *spec}

files-outside:
  goTemplate: true
  generators: [{git: {<<: *git, files: [{path: '../root.yaml'}]}}]
  template: {metadata: {name: '{{normalize (print .path.path "-" .path.filename) | replace "-." "-"}}'}, spec: *spec}

files-absolute:
  goTemplate: true
  generators: [{git: {<<: *git, files: [{path: '/root.yaml'}]}}]
  template: {metadata: {name: '{{normalize (print .path.path "-" .path.filename) | replace "-." "-"}}'}, spec: *spec}

files-link-to-directory:
  goTemplate: true
  generators: [{git: {<<: *git, files: [{path: 'links/directory'}]}}]
  template: {metadata: {name: '{{normalize (print .path.path "-" .path.filename) | replace "-." "-"}}'}, spec: *spec}

files-of-text:
  goTemplate: true
  generators: [{git: {<<: *git, files: [{path: 'broken/text.yaml'}]}}]
  template: {metadata: {name: '{{normalize (print .path.path "-" .path.filename) | replace "-." "-"}}'}, spec: *spec}

files-malformed:
  goTemplate: true
  generators: [{git: {<<: *git, files: [{path: 'broken/syntax.yaml'}]}}]
  template: {metadata: {name: '{{normalize (print .path.path "-" .path.filename) | replace "-." "-"}}'}, spec: *spec}

neither:
  goTemplate: true
  generators: [{git: *git}]
  template: {metadata: {name: '{{normalize (print .path.path "-" .path.filename) | replace "-." "-"}}'}, spec: *spec}

no-revision:
  goTemplate: true
  generators: [{git: {repoURL: "https://example.test/platform.git", files: [{path: root.yaml}]}}]
  template: {metadata: {name: '{{normalize (print .path.path "-" .path.filename) | replace "-." "-"}}'}, spec: *spec}
