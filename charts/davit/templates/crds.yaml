{{- /* Not in crds/, which Helm 4 applies over another project's CRDs, and Helm 3 never upgrades. */}}
{{- $keep := dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Delete=false,Prune=false" }}
{{- $owned := dict }}
{{- range $group := .Values.crds }}
{{- range $crd := ($.Files.Get (printf "definitions/%s.yaml" $group) | fromYaml).items }}
{{- if include "davit.mayOwn" (list $ (lookup $crd.apiVersion $crd.kind "" $crd.metadata.name)) }}
{{- $_ := set $crd.metadata "annotations" (merge ($crd.metadata.annotations | default dict) $keep) }}
{{- $_ := set $owned $crd.metadata.name "installed" }}
---
{{ toYaml $crd }}
{{- end }}
{{- end }}
{{- end }}

{{- /* Helm deletes what leaves a release, even if someone has since put their own in its place. */}}
{{- range $name, $_ := dig "data" dict (lookup "v1" "ConfigMap" .Release.Namespace "davit-crds") }}
{{- $live := lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" $name }}
{{- if and $live (not (hasKey $owned $name)) (ne (dig "metadata" "annotations" "helm.sh/resource-policy" "" $live) "keep") }}
{{- fail (printf "the CRD %s has been replaced, and Helm would delete it with all its objects; first run: kubectl annotate crd %s helm.sh/resource-policy=keep" $name $name) }}
{{- end }}
{{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: davit-crds
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "davit.labels" . | nindent 4 }}
data: {{ toJson $owned }}
