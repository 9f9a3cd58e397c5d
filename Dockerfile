# The sidecar for Argo CD's repo-server. docs/install.md explains the arguments.
ARG RUST_IMAGE=rust:1.95-bookworm
ARG BASE_IMAGE=debian:bookworm-slim
# Any image with static /usr/local/bin/helm and /usr/local/bin/kustomize, such as that of your own Argo CD.
ARG TOOLS_IMAGE=download

# The versions that Argo CD 3.5.1 renders with.
FROM ${RUST_IMAGE} AS download
ARG TARGETARCH
ARG HELM_RELEASE=https://get.helm.sh/helm-v4.2.1
ARG KUSTOMIZE_RELEASE=https://github.com/kubernetes-sigs/kustomize/releases/download/kustomize%2Fv5.8.1/kustomize_v5.8.1
WORKDIR /download
COPY deploy/tools.sha256 .
RUN curl -fsSL -o "helm-${TARGETARCH}.tar.gz" "${HELM_RELEASE}-linux-${TARGETARCH}.tar.gz" \
 && curl -fsSL -o "kustomize-${TARGETARCH}.tar.gz" "${KUSTOMIZE_RELEASE}_linux_${TARGETARCH}.tar.gz" \
 && sha256sum --check --ignore-missing tools.sha256 \
 && tar -xzf "helm-${TARGETARCH}.tar.gz" -C /usr/local/bin --no-same-owner --strip-components=1 "linux-${TARGETARCH}/helm" \
 && tar -xzf "kustomize-${TARGETARCH}.tar.gz" -C /usr/local/bin --no-same-owner kustomize

FROM ${TOOLS_IMAGE} AS tools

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
