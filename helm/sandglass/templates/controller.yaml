apiVersion: apps/v1
kind: Deployment
metadata:
  name: sandglass-controller
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "sandglass.labels" . | nindent 4 }}
    app.kubernetes.io/component: controller
spec:
  replicas: {{ .Values.controller.replicas }}
  selector:
    matchLabels:
      app.kubernetes.io/name: sandglass
      app.kubernetes.io/component: controller
  template:
    metadata:
      labels: {{- include "sandglass.labels" . | nindent 8 }}
        app.kubernetes.io/component: controller
      {{- with .Values.controller.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: sandglass-controller
      enableServiceLinks: false
      {{- include "sandglass.placement" (list . .Values.controller) | nindent 6 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: controller
          {{- include "sandglass.image" . | nindent 10 }}
          args:
            - -XX:+UseSerialGC
            - -XX:TieredStopAtLevel=1
            - -XX:+ExitOnOutOfMemoryError
            - -XX:-UsePerfData
            - -XX:MaxRAMPercentage=60
            - -Xms32m
            - -Xss512k
            - -Dsandglass.log.level={{ .Values.controller.logLevel }}
            - -Dsandglass.log.format={{ .Values.logFormat }}
            - -jar
            - /opt/sandglass/controller.jar
            - --port=8080
            - --lease-namespace={{ .Release.Namespace }}
            {{- range .Values.watchNamespaces }}
            - --namespace={{ . }}
            {{- end }}
          {{- include "sandglass.probes" . | nindent 10 }}
          resources: {{- toYaml .Values.controller.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
