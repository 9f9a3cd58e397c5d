# The inferred rules, each of the form "X is not before Y". Where two conflict, the earlier in this
# file holds. docs/reference/rules.md describes each.
#
#   because  ends the sentence "X is not before Y, because …"
#   strict   under `infer: full`, X is in a strictly later wave
#   silent   no finding where it can't hold: that is harmless, or another finding says so
#   guess    it comes after the certain rules, and gives way to them with no warning
#
# Rows say where X names Y. What no row can express is in `built_in/`.

- name: namespace
  because: it lives in that Namespace
  silent: true
- name: crd
  because: that CRD defines its kind
  silent: true
- name: pod-uses
  because: its pods can't start without it
- name: pod-rights
  because: its pods' ServiceAccount gets its rights from it
- name: secret-producer
  because: its pods need the Secret that it produces
  strict: true
- name: claim-storage
  because: its volume comes from there
- name: binding-role
  because: it grants that role
- name: autoscaler-target
  because: it is Degraded without the workload that it scales
- name: api-backend
  because: it is not healthy until that backend answers
- name: route-backend
  because: it sends traffic there
- name: route-parent
  because: it is not served without it
- name: controller
  because: that workload may update its status, so it is taken for its controller
  strict: true
- name: address-controller
  because: that workload may update its status, so it is taken to give it its address
- name: provisioner
  because: that workload may create volumes, and the StorageClass is in this app
  silent: true
- name: webhook
  because: it must pass a fail-closed webhook that this workload serves
  strict: true
- name: injector
  because: its pods ask for what that injects, and stay without it if they are made sooner
  strict: true
- name: issuer
  because: it can't be issued until its issuer is ready
  strict: true
- name: secret-store
  because: it is Degraded until its store is ready
  strict: true
- name: constraint-template
  because: that template creates the CRD of its kind
  strict: true
- name: app-project
  because: it can't sync without its project
  strict: true
- name: olm
  because: OLM can't install the operator without it
- name: row-healthy
  because: it can't turn healthy before that is
  strict: true
- name: row
  because: it names that object
- name: webhook-backend
  because: it blocks requests until that backend answers
- name: webhook-patch
  because: it may have to patch that webhook configuration to become ready
- name: service-pods
  because: it depends on a Service, and this workload is behind it
- name: claim-consumer
  because: it may stay Pending until that workload's pod uses it
  silent: true
- name: reference-grant
  because: it refers to another namespace, which takes that grant
  guess: true
- name: kind-source
  because: that brings its kind
  guess: true
- name: reference
  because: one of its fields names that object
  guess: true
- name: job-secret
  because: it needs a Secret that only that Job names
  guess: true
- name: likely-product
  because: it needs something that is named after that resource
  guess: true
- name: address-pool
  because: it is Progressing until it gets an address from a pool
  guess: true
- name: service-host
  because: its pods call that Service
  guess: true
- name: pod-webhook
  because: its pods must pass that webhook, which may change them
  guess: true
- name: supplier
  because: it needs something that this app doesn't show, which a custom resource may supply
  silent: true
- name: gate-supplier
  because: it may bring about what the gate waits for
  silent: true
- name: late-ca
  because: it rejects what it matches until a PostSync Job gives it its caBundle
  silent: true
- name: never-healthy
  because: it may be unhealthy through no fault of the sync, so it goes in the last wave of its tier
  silent: true
- name: own-application
  because: it is this app's own Application, which is not healthy while the app syncs
  silent: true
- name: bystander
  because: nothing waits for it, and `bystanders` is `last`
  silent: true
