# A merge patch for the ArgoCD resource of the Argo CD Operator or OpenShift GitOps. Put your own image in; see
# docs/guides/install.md. A merge replaces lists, so add any `sidecarContainers` and `volumes` that you already have.
spec:
  repo:
    sidecarContainers:
      - name: argocd-dag
        image: argocd-dag
        command: [/var/run/argocd/argocd-cmp-server]
        # The operator's choices for Argo CD's own rendering hold for the plugin too.
        env:
          - name: ARGOCD_DAG_KUSTOMIZE_BUILD_OPTIONS
            valueFrom:
              configMapKeyRef: {name: argocd-cm, key: kustomize.buildOptions, optional: true}
          - name: ARGOCD_DAG_HELM_VALUES_FILE_SCHEMES
            valueFrom:
              configMapKeyRef: {name: argocd-cm, key: helm.valuesFileSchemes, optional: true}
          - name: ARGOCD_DAG_HELM_ENABLE
            valueFrom:
              configMapKeyRef: {name: argocd-cm, key: helm.enable, optional: true}
          - name: ARGOCD_DAG_KUSTOMIZE_ENABLE
            valueFrom:
              configMapKeyRef: {name: argocd-cm, key: kustomize.enable, optional: true}
          - name: ARGOCD_DAG_JSONNET_ENABLE
            valueFrom:
              configMapKeyRef: {name: argocd-cm, key: jsonnet.enable, optional: true}
        # No `runAsUser`: OpenShift refuses any but the one that it gives the pod.
        securityContext:
          runAsNonRoot: true
          readOnlyRootFilesystem: true
          allowPrivilegeEscalation: false
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
        volumeMounts:
          - {name: var-files, mountPath: /var/run/argocd}
          - {name: plugins, mountPath: /home/argocd/cmp-server/plugins}
          # Not the repo-server's own /tmp, which holds every repository.
          - {name: argocd-dag-tmp, mountPath: /tmp}
    volumes:
      - {name: argocd-dag-tmp, emptyDir: {}}

  # A map, unlike `resourceHealthChecks`, so the checks that you have stay.
  extraConfig:
    # Without a health check for Applications, waves in an app of apps hold nothing back.
    resource.customizations.health.argoproj.io_Application: |
      -- A child is Healthy only when it is Synced and Healthy for its current spec, with no
      -- operation under way and no failed hook. Argo CD gives this script no string library.

      -- Argo CD leaves empty fields out when it copies the spec into the status, except among a
      -- chart's own values.
      local function same(a, b, exact)
        if type(a) ~= "table" and type(b) ~= "table" then
          return a == b or (not exact and (a or "") == (b or ""))
        end
        if a == nil then a = {} end
        if b == nil then b = {} end
        if type(a) ~= type(b) then return false end
        for _, side in ipairs({ a, b }) do
          for key in pairs(side) do
            if not same(a[key], b[key], exact or key == "valuesObject") then return false end
          end
        end
        return true
      end

      local meta, spec, status = obj.metadata or {}, obj.spec or {}, obj.status or {}
      local sync, health, last = status.sync or {}, status.health or {}, status.operationState or {}

      local function describesSpec(seen)
        if not same(spec.destination, seen.destination) then
          return false
        elseif not same(spec.ignoreDifferences, seen.ignoreDifferences) then
          return false
        elseif spec.sourceHydrator ~= nil then
          local wanted, source = spec.sourceHydrator.syncSource or {}, seen.source or {}
          return same(wanted.path, source.path) and same(wanted.targetBranch, source.targetRevision)
        elseif spec.sources ~= nil and #spec.sources > 0 then
          return same(spec.sources, seen.sources)
        end
        return same(spec.source, seen.source)
      end

      local function listsItself()
        for _, resource in ipairs(status.resources or {}) do
          if resource.group == "argoproj.io" and resource.kind == "Application"
            and resource.namespace == meta.namespace and resource.name == meta.name then
            return true
          end
        end
        return false
      end

      local function tracksItself()
        if not listsItself() then return false end
        local target = spec.destination or {}
        if target.name == "in-cluster" or target.server == "https://kubernetes.default.svc" then
          return true
        end
        -- What it lists may be a namesake in another cluster. Then another app tracks this one.
        local id = (meta.annotations or {})["argocd.argoproj.io/tracking-id"]
        local own = meta.name .. ":argoproj.io/Application:" .. meta.namespace .. "/" .. meta.name
        return id == nil or id == own or id == meta.namespace .. "_" .. own
      end

      local function hasFailed(phase)
        return phase == "Failed" or phase == "Error"
      end

      -- Hooks play no part in an app's own health or sync status. A revert can leave an app Synced
      -- with no new sync, so the failure of another revision counts only if all of it was applied:
      -- that is, if a PostSync hook ran.
      local function failedHook()
        local result = last.syncResult or {}
        local current = same(result.revision, sync.revision)
          and same(result.revisions, sync.revisions)
        for _, hook in ipairs(result.resources or {}) do
          local applied = hook.syncPhase == "PostSync" and hook.status ~= "SyncFailed"
          if hook.hookType ~= nil and hasFailed(hook.hookPhase) and (current or applied) then
            return hook
          end
        end
        return nil
      end

      -- A full comparison follows each sync but a dry run. Until then a busy Argo CD can show Synced
      -- beside the health of an earlier wave. Both times are in UTC, so they compare as text.
      local function predatesLastSync()
        local isDryRun = ((last.operation or {}).sync or {}).dryRun
        return not isDryRun and status.reconciledAt ~= nil and last.finishedAt ~= nil
          and status.reconciledAt < last.finishedAt
      end

      local function conditionMessage(kind)
        for _, condition in ipairs(status.conditions or {}) do
          if condition.type == kind then return condition.message or "no message" end
        end
        return nil
      end

      -- What `argocd-dag controller` holds the app for. It shows on the app's node in its parent.
      local wait = conditionMessage("DependencyWait")

      -- A failed render is often a repository that is away for a moment, so it fails no parent.
      local function progressing(message)
        for _, kind in ipairs({ "ComparisonError", "InvalidSpecError" }) do
          local fault = conditionMessage(kind)
          if fault then return { status = "Progressing", message = kind .. ": " .. fault } end
        end
        return { status = "Progressing", message = wait or message }
      end

      local function degraded(message)
        return { status = "Degraded", message = wait and (message .. ". " .. wait) or message }
      end

      if obj.operation ~= nil or last.phase == "Running" or last.phase == "Terminating" then
        if tracksItself() then
          return { status = "Healthy", message = "An app's sync doesn't wait for the app itself" }
        end
        return progressing("A sync is under way")
      elseif sync.comparedTo == nil or not describesSpec(sync.comparedTo) then
        return progressing("Argo CD has not yet compared the current spec")
      elseif health.status == "Degraded" then
        return degraded("The application is Degraded")
      elseif sync.status == "OutOfSync" and hasFailed(last.phase) then
        return degraded("The last sync failed: " .. (last.message or "no message"))
      end

      local hook = sync.status == "Synced" and hasFailed(last.phase) and failedHook()
      if hook then
        local message = "The " .. hook.hookType .. " hook " .. hook.kind .. "/" .. hook.name
          .. " failed; fix it and sync the application again: " .. (hook.message or "no message")
        return degraded(message)
      elseif sync.status == "Synced" and health.status == "Healthy" then
        if predatesLastSync() then return progressing("Argo CD has not yet compared it since its sync") end
        return { status = "Healthy", message = "Synced and Healthy" }
      end
      return progressing((sync.status or "Unknown") .. " and " .. (health.status or "Unknown"))
