# The sidecar for Argo CD's repo-server, and the controller. docs/guides/install.md explains the arguments.
ARG RUST_IMAGE=rust:1.95-bookworm
ARG BASE_IMAGE=debian:bookworm-slim
# If it has helm and kustomize in /usr/local/bin, as Argo CD's image does, those are used.
ARG TOOLS_IMAGE=${RUST_IMAGE}

# Otherwise, the versions that Argo CD 3.5.1 renders with.
FROM ${TOOLS_IMAGE} AS tools
ARG HELM_RELEASE=https://get.helm.sh/helm-v4.2.1
ARG KUSTOMIZE_RELEASE=https://github.com/kubernetes-sigs/kustomize/releases/download/kustomize%2Fv5.8.1/kustomize_v5.8.1
WORKDIR /tmp
COPY deploy/tools.sha256 .
RUN set -eu; \
    if [ -x /usr/local/bin/helm ] && [ -x /usr/local/bin/kustomize ]; then exit 0; fi; \
    arch=$(dpkg --print-architecture); \
    curl -fsSL -o "helm-$arch.tar.gz" "$HELM_RELEASE-linux-$arch.tar.gz"; \
    curl -fsSL -o "kustomize-$arch.tar.gz" "${KUSTOMIZE_RELEASE}_linux_$arch.tar.gz"; \
    sha256sum --check --ignore-missing tools.sha256; \
    tar -xzf "helm-$arch.tar.gz" -C /usr/local/bin --no-same-owner --strip-components=1 "linux-$arch/helm"; \
    tar -xzf "kustomize-$arch.tar.gz" -C /usr/local/bin --no-same-owner kustomize

FROM ${RUST_IMAGE} AS build
WORKDIR /src
COPY . .
RUN cargo build --release --locked --bin argocd-dag

FROM ${BASE_IMAGE}
# Kustomize runs git for remote bases.
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates git \
 && rm -rf /var/lib/apt/lists/* \
 && groupadd --non-unique --gid 999 argocd \
 && useradd --non-unique --uid 999 --gid 999 --home-dir /home/argocd --no-create-home argocd
COPY --from=tools /usr/local/bin/helm /usr/local/bin/kustomize /usr/local/bin/
COPY --from=build /src/target/release/argocd-dag /usr/local/bin/
COPY plugin.yaml /home/argocd/cmp-server/config/
# Nothing is written outside /tmp, so the root can be read-only.
USER 999
WORKDIR /home/argocd
ENTRYPOINT ["argocd-dag"]
