-- The health check of release 0.1, unchanged. Tests use it as a control.
-- A child is Healthy only when it is Synced and Healthy for its current spec, with no operation under way.

-- Argo CD leaves empty fields out when it copies the spec into the status, except among a chart's own values.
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

local spec, status = obj.spec or {}, obj.status or {}
local sync, health, last = status.sync or {}, status.health or {}, status.operationState or {}

local function describesSpec(seen)
  if not same(spec.destination, seen.destination) or not same(spec.ignoreDifferences, seen.ignoreDifferences) then
    return false
  elseif spec.sourceHydrator ~= nil then
    local wanted, source = spec.sourceHydrator.syncSource or {}, seen.source or {}
    return same(wanted.path, source.path) and same(wanted.targetBranch, source.targetRevision)
  elseif spec.sources ~= nil and #spec.sources > 0 then
    return same(spec.sources, seen.sources)
  end
  return same(spec.source, seen.source)
end

if obj.operation ~= nil or last.phase == "Running" or last.phase == "Terminating" then
  return { status = "Progressing", message = "A sync is under way" }
elseif sync.comparedTo == nil or not describesSpec(sync.comparedTo) then
  return { status = "Progressing", message = "Argo CD has not yet compared the current spec" }
elseif health.status == "Degraded" then
  return { status = "Degraded", message = "The application is Degraded" }
elseif sync.status == "OutOfSync" and (last.phase == "Failed" or last.phase == "Error") then
  return { status = "Degraded", message = "The last sync failed: " .. (last.message or "no message") }
elseif sync.status == "Synced" and health.status == "Healthy" then
  return { status = "Healthy", message = "Synced and Healthy" }
end
return { status = "Progressing", message = (sync.status or "Unknown") .. " and " .. (health.status or "Unknown") }
