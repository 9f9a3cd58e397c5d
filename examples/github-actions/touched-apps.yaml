# Comments on a pull request with the apps that it touches, in order, and checks them all.
# Copy it to .github/workflows, set ROOT, and set the repository variable ARGOCD_DAG_URL to the
# address of a release's archive for x86_64 Linux.
name: Touched apps

on: pull_request

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: touched-apps-${{ github.ref }}
  cancel-in-progress: true

jobs:
  comment:
    runs-on: ubuntu-24.04
    env:
      ROOT: root.yaml
      BASE: ${{ github.event.pull_request.base.sha }}
      ARGOCD_DAG_KUSTOMIZE_BUILD_OPTIONS: --enable-helm
    steps:
      - uses: actions/checkout@v5
        with: {fetch-depth: 0, persist-credentials: false}
      - name: Install argocd-dag
        env:
          URL: ${{ vars.ARGOCD_DAG_URL }}
        run: |
          curl --fail --location --silent --show-error "$URL" | tar -xz -C "$RUNNER_TEMP" argocd-dag
          echo "$RUNNER_TEMP" >> "$GITHUB_PATH"
      - name: Plan
        run: argocd-dag plan --all-apps --application "$ROOT" --against "$BASE" -o markdown > "$RUNNER_TEMP/comment.md"
      # After an error the comment says what it is. A fork's token can't write one.
      - name: Comment
        if: ${{ !cancelled() && !github.event.pull_request.head.repo.fork }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: gh pr comment "$NUMBER" --body-file "$RUNNER_TEMP/comment.md" --edit-last --create-if-none
      - name: Check
        if: ${{ !cancelled() }}
        run: argocd-dag check --all-apps --application "$ROOT" -o github
