{{/* Refuses an uninstall at once if it would lose something. Where Helm cannot look, as under Argo CD, each agent refuses. */}}
{{- define "sandglass.requireUnused" -}}
{{- $used := list }}
{{- range (lookup "v1" "Pod" "" "").items }}
{{- if and (eq (.spec.runtimeClassName | default "") "gvisor-sandglass") (not (has .status.phase (list "Succeeded" "Failed"))) }}
{{- $used = append $used (printf "the pod %s/%s" .metadata.namespace .metadata.name) }}
{{- end }}
{{- end }}
{{- if .Capabilities.APIVersions.Has "sandglass.dev/v1alpha1/SandboxSnapshot" }}
{{- range (lookup "sandglass.dev/v1alpha1" "SandboxSnapshot" "" "").items }}
{{- if and (eq (dig "status" "storage" "" .) "Node") (ne (dig "status" "phase" "" .) "Failed") }}
{{- $used = append $used (printf "the snapshot %s/%s" .metadata.namespace .metadata.name) }}
{{- end }}
{{- end }}
{{- end }}
{{- if $used }}
{{- fail (printf "agent.uninstall is refused while the nodes run sandboxes or hold snapshots. Delete these %d first, such as %s" (len $used) (slice $used 0 (min 5 (len $used) | int) | join ", ")) }}
{{- end }}
{{- end }}
