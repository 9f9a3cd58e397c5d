# Runs the Argo CD suite on the newest patch of each release that the README names.
name: Argo CD

on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:
  workflow_call:

permissions:
  contents: read

jobs:
  suite:
    strategy:
      fail-fast: false
      matrix:
        release: ["3.3", "3.4", "3.5"]
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - name: Find the newest patch
        id: newest
        env:
          GH_TOKEN: ${{ github.token }}
          RELEASE: ${{ matrix.release }}
        run: |
          gh release list --repo argoproj/argo-cd --exclude-pre-releases --limit 200 --json tagName --jq '.[].tagName' > tags
          tag=$(grep -E "^v$RELEASE\.[0-9]+$" tags | sort --version-sort | tail -n 1)
          echo "tag=${tag:?there is no release $RELEASE}" | tee -a "$GITHUB_OUTPUT"
      - uses: actions/checkout@v5
        with:
          repository: argoproj/argo-cd
          ref: ${{ steps.newest.outputs.tag }}
          sparse-checkout: manifests
          path: argo-cd
          persist-credentials: false
      # The binary that is attached to a release lacks the UI.
      - name: Take the binary from the image that the release's manifests name
        run: |
          image=$(grep -o -m 1 '[^ ]*/argoproj/argocd:v.*' argo-cd/manifests/install.yaml)
          docker cp "$(docker create "$image"):/usr/local/bin/argocd" argo-cd/argocd
      - uses: mamba-org/setup-micromamba@v2
      - name: Install what the suite needs
        run: |
          rustup toolchain install 1.95 --profile minimal && rustup default 1.95
          sudo apt-get update && sudo apt-get install --yes --no-install-recommends redis-server prometheus
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: scripts/test --test argocd -- --ignored
        env:
          ARGOCD_BIN: ${{ github.workspace }}/argo-cd/argocd
          ARGOCD_CRDS: ${{ github.workspace }}/argo-cd/manifests/crds
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: logs-${{ matrix.release }}
          path: target/tmp/argocd
