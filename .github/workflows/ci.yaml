name: CI

on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup toolchain install 1.95 --profile default && rustup default 1.95
      - run: .ci/run

  binary:
    if: github.ref_type == 'tag'
    needs: test
    strategy:
      matrix:
        include:
          - {runner: ubuntu-24.04, target: x86_64-unknown-linux-musl}
          - {runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl}
          - {runner: macos-15, target: x86_64-apple-darwin}
          - {runner: macos-15, target: aarch64-apple-darwin}
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - run: |
          rustup toolchain install 1.95 --profile minimal --target "$TARGET"
          cargo +1.95 build --release --locked --bin argocd-dag --target "$TARGET"
          tar -czf "argocd-dag-$TARGET.tar.gz" LICENSE -C "target/$TARGET/release" argocd-dag
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: "*.tar.gz"

  image:
    if: github.ref_type == 'tag'
    needs: test
    strategy:
      matrix:
        include:
          - {runner: ubuntu-24.04, arch: amd64}
          - {runner: ubuntu-24.04-arm, arch: arm64}
    runs-on: ${{ matrix.runner }}
    env:
      ARCH: ${{ matrix.arch }}
      IMAGE: argocd-dag:${{ github.ref_name }}
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - run: docker build --tag "$IMAGE" .
      - name: Render the examples as the sidecar would
        run: |
          for app in chart overlay/production; do
            docker run --rm --read-only --tmpfs /tmp --volume "$PWD/examples:/repo:ro" --workdir "/repo/$app" \
              --env "ARGOCD_APP_SOURCE_PATH=$app" "$IMAGE" cmp generate > rendered.yaml
            grep -q argocd.argoproj.io/sync-wave rendered.yaml
          done
      - run: docker save --output "argocd-dag-image-$ARCH.tar" "$IMAGE" && gzip "argocd-dag-image-$ARCH.tar"
      - uses: actions/upload-artifact@v4
        with:
          name: image-${{ matrix.arch }}
          path: "*.tar.gz"

  release:
    needs: [binary, image]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v5
        with: {merge-multiple: true}
      - run: |
          sha256sum -- *.tar.gz > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --generate-notes --verify-tag -- *.tar.gz SHA256SUMS
