{{- include "callward.generate" . }}
{{- range $name, $secret := .generated }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "callward.metadata" (list $ $name "") | nindent 2 }}
  annotations:
    # Postgres and the volumes outlive the release, and so must their keys.
    helm.sh/resource-policy: keep
    {{- with $secret.annotations }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
type: {{ hasKey $secret.data "tls.crt" | ternary "kubernetes.io/tls" "Opaque" }}
data:
  {{- range $key, $value := $secret.data }}
  {{ $key }}: {{ b64enc $value }}
  {{- end }}
{{- else }}
{{- if or .Values.secrets.generate .Values.tls.generate }}
# No Secret was generated, since this render cannot see which exist. See "GitOps" in docs/deployment.md.
{{- end }}
{{- end }}
