{{- /*
A hook that runs first, because no service is ready until the schema is: after the
Deployments, it would deadlock with --wait. Argo CD reads these annotations as PreSync.
It needs nothing else of the release, since none of that exists yet.
*/}}
{{- if .Values.migrations.enabled }}
{{- $this := list $ "migrate" }}
{{- $database := .Values.database }}
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "postern.metadata" $this | nindent 2 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 4
  template:
    metadata:
      labels:
        {{- include "postern.podLabels" $this | nindent 8 }}
      {{- with merge (dict) (.Values.migrations.podAnnotations | default dict) (.Values.pods.annotations | default dict) }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      {{- include "postern.podSpec" $this | nindent 6 }}
      restartPolicy: Never
      containers:
        - {{- include "postern.container" $this | nindent 10 }}
          command: [postern, migrate]
          env:
            {{- $url := ternary $database.url $database.migrationUrl (empty $database.migrationUrl.secret) }}
            {{- include "postern.databaseEnv" (list $ $url) | nindent 12 }}
            {{- if .Values.migrations.despitePublication }}
            - {name: POSTERN_DESPITE_PUBLICATION, value: "true"}
            {{- end }}
            {{- with get (.Values.settings | default dict) "database_timeout" }}
            - {name: POSTERN_DATABASE_TIMEOUT, value: {{ include "postern.settingText" (list .) | quote }}}
            {{- end }}
          resources:
            {{- toYaml .Values.migrations.resources | nindent 12 }}
{{- end }}
