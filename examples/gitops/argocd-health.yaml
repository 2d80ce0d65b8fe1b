# Health checks for Argo CD, as a patch of its ConfigMap argocd-cm.
data:
  resource.customizations.health.sandglass.dev_Sandbox: &check |
    local status = obj.status or {}
    if status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Waiting for the controller"}
    end
    for _, condition in ipairs(status.conditions or {}) do
      if condition.status == "True" then
        local message = condition.reason .. ": " .. (condition.message or "")
        if condition.type == "Stalled" then
          return {status = "Degraded", message = message}
        elseif condition.type == "Reconciling" then
          return {status = "Progressing", message = message}
        elseif condition.type == "Ready" then
          -- Also when paused or stopped: Suspended would hold up the next sync wave for good.
          return {status = "Healthy", message = message}
        end
      end
    end
    return {status = "Progressing", message = "Waiting for the controller"}
  resource.customizations.health.sandglass.dev_SandboxPool: *check
  resource.customizations.health.sandglass.dev_SandboxSnapshot: *check
  resource.customizations.health.sandglass.dev_SandboxClock: *check
