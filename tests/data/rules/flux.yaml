# Examples of src/rules/rows/flux.yaml. rows.yaml explains the keys.

- of: source.toolkit.fluxcd.io/Bucket
  fields: {spec: {secretRef: {name: one}}}
  needs: [/Secret one]
- of: source.toolkit.fluxcd.io/HelmChart
  fields: {spec: {sourceRef: {name: source, kind: HelmRepository}}}
  needs: [source.toolkit.fluxcd.io/HelmRepository source]
- of: kustomize.toolkit.fluxcd.io/Kustomization
  fields:
    spec:
      sourceRef: {name: source, kind: OCIRepository, namespace: other}
      dependsOn: [{name: depends-on, namespace: other}]
  needs:
    - source.toolkit.fluxcd.io/OCIRepository other/source
    - kustomize.toolkit.fluxcd.io/Kustomization other/depends-on
- of: helm.toolkit.fluxcd.io/HelmRelease
  fields:
    spec:
      chart: {spec: {sourceRef: {name: source, kind: HelmRepository, namespace: other}}}
      chartRef: {name: chart, kind: OCIRepository, namespace: other}
      valuesFrom: [{name: values-from, kind: Secret}]
      dependsOn: [{name: depends-on, namespace: other}]
  needs:
    - source.toolkit.fluxcd.io/HelmRepository other/source
    - source.toolkit.fluxcd.io/OCIRepository other/chart
    - /Secret values-from
    - helm.toolkit.fluxcd.io/HelmRelease other/depends-on
- of: image.toolkit.fluxcd.io/ImagePolicy
  fields: {spec: {imageRepositoryRef: {name: image-repository, namespace: other}}}
  needs: [image.toolkit.fluxcd.io/ImageRepository other/image-repository]
