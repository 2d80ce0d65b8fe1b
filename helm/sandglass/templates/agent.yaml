apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: sandglass-agent
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "sandglass.labels" . | nindent 4 }}
    app.kubernetes.io/component: agent
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: sandglass
      app.kubernetes.io/component: agent
  template:
    metadata:
      labels: {{- include "sandglass.labels" . | nindent 8 }}
        app.kubernetes.io/component: agent
      {{- with .Values.agent.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: sandglass-agent
      enableServiceLinks: false
      # The agent sets a clock in the memory of a sandbox's process, and reaches the node's files through PID 1.
      hostPID: true
      {{- include "sandglass.placement" (list . .Values.agent) | nindent 6 }}
      containers:
        - name: agent
          {{- include "sandglass.image" . | nindent 10 }}
          args:
            - -XX:+UseSerialGC
            - -XX:TieredStopAtLevel=1
            - -XX:+ExitOnOutOfMemoryError
            - -Xmx96m
            - -Xss512k
            - -jar
            - /opt/sandglass/agent.jar
            - --node-name=$(NODE_NAME)
            - --port=8080
            - --platform={{ .Values.agent.platform }}
            - {{ printf "--runsc=%s" .Values.agent.runsc | quote }}
            {{- with .Values.agent.containerdConfig }}
            - {{ printf "--containerd-config=%s" . | quote }}
            {{- end }}
          env:
            - name: NODE_NAME
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
          {{- include "sandglass.probes" . | nindent 10 }}
          resources: {{- toYaml .Values.agent.resources | nindent 12 }}
          securityContext:
            privileged: true
            runAsUser: 0
            runAsGroup: 0
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: state, mountPath: /var/lib/sandglass}
            - {name: run, mountPath: /run/sandglass}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: state
          hostPath: {path: /var/lib/sandglass, type: DirectoryOrCreate}
        - name: run
          hostPath: {path: /run/sandglass, type: DirectoryOrCreate}
        - name: tmp
          emptyDir: {}
