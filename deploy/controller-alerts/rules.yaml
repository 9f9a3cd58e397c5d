# Without the Prometheus Operator, use `spec` as a rule file.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: argocd-dag-controller
spec:
  groups:
    - name: argocd-dag
      rules:
        # One replica that works is enough.
        - alert: ArgoCDDagControllerDown
          expr: absent(argocd_dag_can_watch == 1 and argocd_dag_can_write == 1)
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: No argocd-dag controller can watch and write Applications, so held apps stay held.
            description: See whether its pod runs, and what its /readyz and its log say.
        - alert: ArgoCDDagAppHeldLong
          expr: max by (namespace, name) (argocd_dag_held_seconds) > 1800
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.name }} has waited for {{ $value | humanizeDuration }}."
            description: Run `argocd-dag status -n {{ $labels.namespace }} {{ $labels.name }}` for the cause.
        - alert: ArgoCDDagAppCondition
          expr: max by (namespace, name, condition) (argocd_dag_condition)
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.name }} shows a {{ $labels.condition }}, so its order is not as declared."
            description: The condition's message on the Application says what to do.
        # The usual alert for OutOfSync, less the apps that only wait. Most setups rename Argo CD's label
        # `namespace` to `exported_namespace`.
        - alert: ArgoCDAppOutOfSync
          expr: |
            max by (namespace, name) (label_replace(
              argocd_app_info{sync_status="OutOfSync", autosync_enabled="true"},
              "namespace", "$1", "exported_namespace", "(.+)"
            ))
            unless on (namespace, name) argocd_dag_held_seconds
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.name }} is OutOfSync, and not because it waits for a dependency."
            description: Run `argocd-dag status -n {{ $labels.namespace }} {{ $labels.name }}` for the cause.
