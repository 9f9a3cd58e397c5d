# Builds the binaries and the image for a tag. docs/testing.md names the variables that push the image.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/ci.yaml

  argocd:
    uses: ./.github/workflows/argocd.yaml

  binary:
    needs: [test, argocd]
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
      - name: Check that the tag is the crate's version
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - name: Install a C compiler for musl, which ring needs
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update && sudo apt-get install --yes musl-tools
          echo "CC_${TARGET//-/_}=musl-gcc" >> "$GITHUB_ENV"
      - run: |
          rustup toolchain install 1.95 --profile minimal --target "$TARGET"
          cargo +1.95 build --release --locked --bin argocd-dag --target "$TARGET"
          tar -czf "argocd-dag-$TARGET.tar.gz" LICENSE -C "target/$TARGET/release" argocd-dag
      - name: Check that it is static, and runs
        if: runner.os == 'Linux'
        run: |
          file "target/$TARGET/release/argocd-dag" | grep -E 'statically linked|static-pie linked'
          "target/$TARGET/release/argocd-dag" plan examples/shop
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: "*.tar.gz"

  image:
    needs: [test, argocd]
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

  push:
    if: vars.IMAGE_REPOSITORY != ''
    needs: [binary, image]
    runs-on: ubuntu-24.04
    env:
      REPOSITORY: ${{ vars.IMAGE_REPOSITORY }}
    steps:
      - uses: actions/download-artifact@v5
        with: {pattern: image-*, merge-multiple: true}
      - name: Log in
        env:
          REGISTRY_USER: ${{ vars.REGISTRY_USER }}
          REGISTRY_PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
        run: printenv REGISTRY_PASSWORD | docker login "${REPOSITORY%%/*}" --username "$REGISTRY_USER" --password-stdin
      - name: Push one image for both architectures
        run: |
          image=$REPOSITORY:${GITHUB_REF_NAME#v}
          for arch in amd64 arm64; do
            docker load --input "argocd-dag-image-$arch.tar.gz"
            docker tag "argocd-dag:$GITHUB_REF_NAME" "$image-$arch"
            docker push "$image-$arch"
          done
          docker buildx imagetools create --tag "$image" "$image-amd64" "$image-arm64"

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
