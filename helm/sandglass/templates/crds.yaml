{{- /*
Helm never upgrades what is in a chart's crds/ folder, so the CRDs are templates. Deleting a CRD deletes its resources,
so an uninstall keeps them; a later release of the same name and namespace adopts them.
*/}}
{{- if .Values.crds.install }}
{{- range $path, $_ := .Files.Glob "definitions/*.yaml" }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- $_ := set $crd.metadata "labels" (include "sandglass.labels" $ | fromYaml) }}
{{- $_ := set $crd.metadata "annotations" (dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Delete=false") }}
---
{{ toYaml $crd }}
{{- end }}
{{- end }}
