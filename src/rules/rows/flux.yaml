- of:
    - source.toolkit.fluxcd.io/Bucket
    - source.toolkit.fluxcd.io/GitRepository
    - source.toolkit.fluxcd.io/HelmRepository
    - source.toolkit.fluxcd.io/OCIRepository
    - image.toolkit.fluxcd.io/ImageRepository
    - notification.toolkit.fluxcd.io/Receiver
  needs: {kind: Secret, name: "{spec.secretRef.name}", healthy: true}
- of: source.toolkit.fluxcd.io/HelmChart
  needs:
    kind: &sources
      - source.toolkit.fluxcd.io/GitRepository
      - source.toolkit.fluxcd.io/Bucket
      - source.toolkit.fluxcd.io/HelmChart
      - source.toolkit.fluxcd.io/HelmRepository
      - source.toolkit.fluxcd.io/OCIRepository
    kind-from: "{spec.sourceRef.kind}"
    name: "{spec.sourceRef.name}"
    healthy: true
- of: [kustomize.toolkit.fluxcd.io/Kustomization, image.toolkit.fluxcd.io/ImageUpdateAutomation]
  needs:
    kind: *sources
    kind-from: "{spec.sourceRef.kind}"
    name: "{spec.sourceRef.name}"
    namespace: "{spec.sourceRef.namespace}"
    healthy: true
- of: kustomize.toolkit.fluxcd.io/Kustomization
  needs:
    kind: kustomize.toolkit.fluxcd.io/Kustomization
    name: "{spec.dependsOn.name}"
    namespace: "{spec.dependsOn.namespace}"
    healthy: true
- of: helm.toolkit.fluxcd.io/HelmRelease
  needs:
    - kind: *sources
      kind-from: "{spec.chart.spec.sourceRef.kind}"
      name: "{spec.chart.spec.sourceRef.name}"
      namespace: "{spec.chart.spec.sourceRef.namespace}"
      healthy: true
    - kind: *sources
      kind-from: "{spec.chartRef.kind}"
      name: "{spec.chartRef.name}"
      namespace: "{spec.chartRef.namespace}"
      healthy: true
    - kind: [ConfigMap, Secret]
      kind-from: "{spec.valuesFrom.kind}"
      name: "{spec.valuesFrom.name}"
      unless: spec.valuesFrom.optional=true
      healthy: true
    - kind: helm.toolkit.fluxcd.io/HelmRelease
      name: "{spec.dependsOn.name}"
      namespace: "{spec.dependsOn.namespace}"
      healthy: true
- of: image.toolkit.fluxcd.io/ImagePolicy
  needs:
    kind: image.toolkit.fluxcd.io/ImageRepository
    name: "{spec.imageRepositoryRef.name}"
    namespace: "{spec.imageRepositoryRef.namespace}"
    healthy: true
