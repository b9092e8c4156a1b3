{{- $name := .Values.functions.namespace }}
{{- if and (ne $name .Release.Namespace) (include "davit.mayOwn" (list . (lookup "v1" "Namespace" "" $name))) }}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ quote $name }}
  annotations:
    openfaas: "1"
    # The users' functions are in it.
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
{{- end }}
