{{/* customResources as a mode and more groups, in JSON. */}}
{{- define "collector.customResources" -}}
{{- $words := .Values.customResources | default "known" -}}
{{- if kindIs "string" $words }}{{ $words = regexSplit "[, ]+" (trim $words) -1 }}{{ end -}}
{{- $modes := list }}{{ $groups := list -}}
{{- range uniq $words -}}
{{- if has . (list "known" "all" "none") -}}
{{- $modes = append $modes . -}}
{{- else if regexMatch "^[a-z0-9-]+(\\.[a-z0-9-]+)+$" . -}}
{{- $groups = append $groups . -}}
{{- else -}}
{{- fail (printf "customResources takes known, all or none, and API groups such as example.com, not %q" .) -}}
{{- end -}}
{{- end -}}
{{- if gt (len $modes) 1 }}{{ fail "customResources takes only one of known, all and none" }}{{ end -}}
{{- if and (has "all" $modes) (not .Values.readSecrets) -}}
{{- fail "customResources=all grants list on everything, which shows Secrets: with readSecrets=false, use known and name the other groups" -}}
{{- end -}}
{{- dict "mode" (first (append $modes "known")) "groups" $groups | toJson -}}
{{- end -}}

{{/* A wildcard never has get, which would open logs and the nodes' proxy. */}}
{{- define "collector.wildcardRules" -}}
{{- $custom := include "collector.customResources" . | fromJson -}}
{{- with ternary (list "*") $custom.groups (eq $custom.mode "all") }}
- apiGroups: {{ toJson . }}
  resources: ["*"]
  verbs: [list, watch]
{{- end }}
{{- end -}}

{{/* healthRules as the files of a ConfigMap. */}}
{{- define "collector.healthRules" -}}
{{- $files := .Values.healthRules -}}
{{- if kindIs "slice" $files }}{{ $files = dict "rules" $files }}{{ end -}}
{{- range $name, $rules := $files }}
{{ regexMatch "\\.(ya?ml|json)$" $name | ternary $name (print $name ".yaml") | quote }}: {{ kindIs "string" $rules | ternary $rules (toYaml $rules) | toJson }}
{{- end }}
{{- end -}}
