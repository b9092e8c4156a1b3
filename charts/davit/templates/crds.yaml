{{- /* Not in crds/, which Helm 4 applies over another project's CRDs, and Helm 3 never upgrades. */}}
{{- $keep := dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Delete=false,Prune=false" }}
{{- range $group := .Values.crds }}
{{- range $crd := ($.Files.Get (printf "definitions/%s.yaml" $group) | fromYaml).items }}
{{- if include "davit.mayOwn" (list $ (lookup $crd.apiVersion $crd.kind "" $crd.metadata.name)) }}
{{- $_ := set $crd.metadata "annotations" $keep }}
---
{{ toYaml $crd }}
{{- end }}
{{- end }}
{{- end }}
