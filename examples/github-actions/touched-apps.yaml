# Fails a pull request that would break an app, and comments with the apps that it touches, in order.
# Copy it to .github/workflows, and put in the owner and a release of argocd-dag.
name: Argo CD apps

on: pull_request

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: argocd-dag-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with: {fetch-depth: 2, persist-credentials: false}
      - uses: OWNER/argocd-dag@v0.2.0
        env:
          ARGOCD_DAG_KUSTOMIZE_BUILD_OPTIONS: --enable-helm
