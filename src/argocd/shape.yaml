# The fields of an ApplicationSet that bear on its apps, as Argo CD 3.5 types them.
#
# A type is `text`, `flag`, `integer`, `object` (a mapping of anything), `any`, a list of one type,
# or a mapping of fields, in which `*` stands for every key. A field with `!` is required. Any other
# is dropped when it is empty, unless it has `?` or is itself a mapping of fields.

strings: &strings {"*": text}

variables: &variables [{name!: text, value!: text, code: flag}]

tools: &tools
  directory:
    recurse: flag
    include: text
    exclude: text
    jsonnet: {extVars: *variables, tlas: *variables, libs: [text]}
  helm:
    apiVersions: [text]
    fileParameters: [{name: text, path: text}]
    ignoreMissingValueFiles: flag
    kubeVersion: text
    namespace: text
    parameters: [{name: text, value: text, forceString: flag}]
    passCredentials: flag
    releaseName: text
    skipCrds: flag
    skipSchemaValidation: flag
    skipTests: flag
    valueFiles: [text]
    values: text
    "valuesObject?": object
    version: text
  kustomize:
    apiVersions: [text]
    commonAnnotations: *strings
    commonAnnotationsEnvsubst: flag
    commonLabels: *strings
    components: [text]
    forceCommonAnnotations: flag
    forceCommonLabels: flag
    ignoreMissingComponents: flag
    images: [text]
    kubeVersion: text
    labelIncludeTemplates: flag
    labelWithoutSelector: flag
    namePrefix: text
    nameSuffix: text
    namespace: text
    patches:
      - options: {"*": flag}
        patch: text
        path: text
        target:
          annotationSelector: text
          group: text
          kind: text
          labelSelector: text
          name: text
          namespace: text
          version: text
    replicas: [{name!: text, count!: any}]
    version: text
  plugin:
    name: text
    env: [{name!: text, value!: text}]
    parameters: [{name: text, "string?": text, "array?": [text], "map?": *strings}]

source: &source
  <<: *tools
  repoURL!: text
  path: text
  chart: text
  targetRevision: text
  tagPrefix: text
  ref: text
  name: text

template: &template
  metadata!:
    name: text
    namespace: text
    labels: *strings
    annotations: *strings
    finalizers: [text]
  spec!:
    project!: text
    destination!: {name: text, server: text, namespace: text}
    source: *source
    sources: [*source]
    sourceHydrator:
      drySource!: {<<: *tools, repoURL!: text, path!: text, targetRevision!: text}
      syncSource!: {repoURL: text, path!: text, targetBranch!: text}
      hydrateTo: {targetBranch!: text}
    syncPolicy:
      automated: {"enabled?": flag, "prune?": flag, "selfHeal?": flag, "allowEmpty?": flag}
      syncOptions: [text]
      managedNamespaceMetadata: {labels: *strings, annotations: *strings}
      retry:
        limit: integer
        refresh: flag
        backoff: {duration: text, "factor?": integer, maxDuration: text}
    ignoreDifferences:
      - group: text
        kind!: text
        name: text
        namespace: text
        jsonPointers: [text]
        jqPathExpressions: [text]
        managedFieldsManagers: [text]
    info: [{name!: text, value!: text}]
    "revisionHistoryLimit?": integer

selector: &selector
  matchLabels: *strings
  matchExpressions: [{key!: text, operator!: text, values: [text]}]

git: &git
  directories: [{path!: text, exclude: flag}]
  files: [{path!: text, exclude: flag}]
  pathParamPrefix: text
  values: *strings
  template: *template

anywhere: &anywhere
  selector: *selector
  list: {elements: [any], elementsYaml: text, template: *template}
  clusters: {selector: *selector, values: *strings, flatList: flag, template: *template}
  scmProvider: {}
  pullRequest: {}
  clusterDecisionResource: {}
  plugin: {}

# The API server doesn't look into a child's matrix or merge, so there keys have no case, and no field
# is required. A further matrix or merge is not read.
grandchild: &grandchild
  <<: *anywhere
  git: {<<: *git, repoURL: text, revision: text}

child: &child
  <<: *anywhere
  git: &checked-git {<<: *git, repoURL!: text, revision!: text}
  matrix: {generators: [*grandchild]}
  merge: {generators: [*grandchild], mergeKeys: [text]}

set:
  spec!:
    generators!:
      - <<: *anywhere
        git: *checked-git
        matrix: {generators!: [*child], template: *template}
        merge: {generators!: [*child], mergeKeys!: [text], template: *template}
    goTemplate: flag
    goTemplateOptions: [text]
    syncPolicy: {preserveResourcesOnDeletion: flag}
    template!: *template
    "templatePatch?": text
