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
            # The heap stays close to what is live, and what the compiler has freed goes back to the node.
            - -Xms16m
            - -XX:NewRatio=3
            - -XX:MinHeapFreeRatio=10
            - -XX:MaxHeapFreeRatio=30
            - -XX:+UnlockExperimentalVMOptions
            - -XX:TrimNativeHeapInterval=20000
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
          env:
            # glibc would keep a pool of freed memory for each thread.
            - {name: MALLOC_ARENA_MAX, value: "1"}
          {{- include "sandglass.probes" . | nindent 10 }}
          resources: {{- toYaml .Values.controller.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
