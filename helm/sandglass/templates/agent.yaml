{{- $bucket := .Values.snapshots.bucket }}
{{- include "sandglass.bucket.check" $bucket }}
{{- $dataDir := .Values.agent.dataDir | default "/var/lib/sandglass" }}
{{- if regexMatch "^/(opt|etc|run)/sandglass(/|$)" $dataDir }}
{{- fail (printf "agent.dataDir is %s, which the agent's pod needs for its own files; choose another, such as /opt/data/sandglass" $dataDir) }}
{{- end }}
{{- $agent := deepCopy .Values.agent }}
{{- if .Values.runtimeClass.nodeSelector }}
{{- $ownTaint := dict "key" "startup-taint.cluster-autoscaler.kubernetes.io/sandglass" "operator" "Exists" }}
{{- $_ := set $agent "tolerations" (append ($agent.tolerations | default list) $ownTaint) }}
{{- end }}
{{- if .Values.agent.uninstall }}{{ include "sandglass.requireUnused" . }}{{ end }}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: sandglass-agent
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "sandglass.labels" . | nindent 4 }}
    app.kubernetes.io/component: agent
spec:
  updateStrategy:
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 10%}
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
      {{- include "sandglass.placement" (list . $agent) | nindent 6 }}
      containers:
        - name: agent
          {{- include "sandglass.image" . | nindent 10 }}
          args:
            - -XX:+UseSerialGC
            - -XX:CICompilerCount=2
            - -XX:+UnlockDiagnosticVMOptions
            - -XX:CompilerDirectivesFile=/etc/sandglass/compiler.json
            # Code that C2 will never see need not carry the counters that would guide it.
            - -XX:-C1ProfileVirtualCalls
            - -XX:-C1ProfileInlinedCalls
            - -XX:-C1ProfileCheckcasts
            - -XX:-UsePerfData
            - -XX:+ExitOnOutOfMemoryError
            # The heap stays close to what is live, however much data streams through it.
            - -Xms8m
            - -Xmn4m
            - -Xmx96m
            - -XX:MinHeapFreeRatio=10
            - -XX:MaxHeapFreeRatio=30
            - -Xss512k
            # What the compiler and ended threads have freed goes back to the node.
            - -XX:+UnlockExperimentalVMOptions
            - -XX:TrimNativeHeapInterval=20000
            - -Dsandglass.log.level={{ .Values.agent.logLevel }}
            - -Dsandglass.log.format={{ .Values.logFormat }}
            - -jar
            - /opt/sandglass/agent.jar
            - --node-name=$(NODE_NAME)
            - --port=8080
            - --platform={{ .Values.agent.platform }}
            {{- $loan := include "sandglass.size" (dig "memoryLoan" "1Gi" .Values.agent) }}
            {{- if ne $loan "1Gi" }}
            - --memory-loan={{ $loan }}
            {{- end }}
            - {{ printf "--runsc=%s" .Values.agent.runsc | quote }}
            {{- with .Values.agent.containerdConfig }}
            - {{ printf "--containerd-config=%s" . | quote }}
            {{- end }}
            {{- if ne $dataDir "/var/lib/sandglass" }}
            - --data-dir={{ $dataDir }}
            {{- end }}
            {{- range $key, $value := .Values.runtimeClass.nodeSelector }}
            - {{ printf "--sandbox-nodes=%s=%s" $key $value | quote }}
            {{- end }}
            {{- if .Values.agent.uninstall }}
            - --uninstall
            {{- end }}
            - --snapshot-max-size={{ include "sandglass.size" .Values.snapshots.maxSize }}
            - --snapshot-max-size-per-namespace={{ include "sandglass.size" .Values.snapshots.maxSizePerNamespace }}
            - --snapshot-disk-reserve={{ include "sandglass.size" .Values.snapshots.diskReserve }}
            {{- if $bucket.name }}
            {{- include "sandglass.bucket.flags" $bucket | nindent 12 }}
            {{- end }}
          env:
            # glibc would keep a pool of freed memory for each thread.
            - {name: MALLOC_ARENA_MAX, value: "1"}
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
            - {name: state, mountPath: {{ $dataDir }}}
            - {name: run, mountPath: /run/sandglass}
            - {name: tmp, mountPath: /tmp}
            - {name: jvm, mountPath: /etc/sandglass, readOnly: true}
            {{- if $bucket.name }}
            - {name: bucket, mountPath: /etc/sandglass-bucket, readOnly: true}
            {{- end }}
      volumes:
        - name: state
          hostPath: {path: {{ $dataDir }}, type: DirectoryOrCreate}
        - name: run
          hostPath: {path: /run/sandglass, type: DirectoryOrCreate}
        - name: tmp
          emptyDir: {}
        - name: jvm
          configMap: {name: sandglass-agent-jvm}
        {{- if $bucket.name }}
        - name: bucket
          projected: {{- include "sandglass.bucket.files" $bucket | nindent 12 }}
        {{- end }}
