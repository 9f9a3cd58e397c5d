# An app is checked whole, whichever of its files changed. Name its directory in `args`; see docs/reference/commands.md.
- id: argocd-dag-check
  name: argocd-dag check
  description: Finds cycles, broken references and other faults in the order of an Argo CD app
  entry: argocd-dag check
  language: rust
  pass_filenames: false
  always_run: true
