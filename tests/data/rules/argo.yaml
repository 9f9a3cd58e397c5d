# Examples of src/rules/rows/argo.yaml. rows.yaml explains the keys.

- of: argoproj.io/Application
  fields: {spec: {project: project}}
  needs: [argoproj.io/AppProject other/project]
- of: argoproj.io/ApplicationSet
  fields: {spec: {template: {spec: {project: project}}}}
  needs: [argoproj.io/AppProject other/project]
- of: argoproj.io/Rollout
  fields:
    spec:
      strategy:
        blueGreen:
          activeService: active-service
          previewService: preview-service
          prePromotionAnalysis: {templates: [{templateName: pre-promotion-analysis}]}
          postPromotionAnalysis: {templates: [{templateName: post-promotion-analysis}]}
        canary:
          stableService: stable-service
          canaryService: canary-service
          trafficRouting:
            nginx: {stableIngress: stable-ingress}
            alb: {ingress: ingress}
            istio:
              virtualService: {name: virtual-service}
              virtualServices: [{name: virtual-services}]
          analysis: {templates: [{templateName: analysis}]}
          steps: [{analysis: {templates: [{templateName: analysis-2}]}}]
      workloadRef: {kind: Deployment, name: workload}
  needs:
    - /Service active-service
    - /Service preview-service
    - /Service stable-service
    - /Service canary-service
    - networking.k8s.io/Ingress stable-ingress
    - networking.k8s.io/Ingress ingress
    - networking.istio.io/VirtualService virtual-service
    - networking.istio.io/VirtualService virtual-services
    - apps/Deployment workload
    - argoproj.io/AnalysisTemplate analysis
    - argoproj.io/AnalysisTemplate analysis-2
    - argoproj.io/AnalysisTemplate pre-promotion-analysis
    - argoproj.io/AnalysisTemplate post-promotion-analysis
- of: argoproj.io/Rollout
  fields:
    spec:
      strategy:
        canary:
          analysis: {templates: [{clusterScope: true, templateName: analysis}]}
          steps: [{analysis: {templates: [{clusterScope: true, templateName: analysis-2}]}}]
        blueGreen:
          prePromotionAnalysis:
            templates: [{clusterScope: true, templateName: pre-promotion-analysis}]
          postPromotionAnalysis:
            templates: [{clusterScope: true, templateName: post-promotion-analysis}]
  needs:
    - argoproj.io/ClusterAnalysisTemplate analysis
    - argoproj.io/ClusterAnalysisTemplate analysis-2
    - argoproj.io/ClusterAnalysisTemplate pre-promotion-analysis
    - argoproj.io/ClusterAnalysisTemplate post-promotion-analysis
- of: argoproj.io/Experiment
  fields: {spec: {analyses: [{templateName: analyses}]}}
  needs: [argoproj.io/AnalysisTemplate analyses]
- of: argoproj.io/Workflow
  fields:
    spec:
      serviceAccountName: service-account
      workflowTemplateRef: {name: workflow-template}
      templates:
        - steps: [[{templateRef: {name: template}}]]
          dag: {tasks: [{templateRef: {name: template-2}}]}
  needs:
    - /ServiceAccount service-account
    - argoproj.io/WorkflowTemplate workflow-template
    - argoproj.io/WorkflowTemplate template
    - argoproj.io/WorkflowTemplate template-2
- of: argoproj.io/Workflow
  fields: {spec: {workflowTemplateRef: {clusterScope: true, name: workflow-template}}}
  needs: [argoproj.io/ClusterWorkflowTemplate workflow-template]
- of: argoproj.io/CronWorkflow
  fields: {spec: {workflowSpec: {workflowTemplateRef: {name: workflow-template}}}}
  needs: [argoproj.io/WorkflowTemplate workflow-template]
- of: argoproj.io/EventSource
  fields: {spec: {eventBusName: event-bus, service: {}}}
  needs: [argoproj.io/EventBus event-bus]
  provides: [Service/x-eventsource-svc]
- of: argoproj.io/EventSource
  needs: [argoproj.io/EventBus default]
