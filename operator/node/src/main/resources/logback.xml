<configuration>
  <!-- Logback would print a warning about the appender that is not chosen. -->
  <statusListener class="ch.qos.logback.core.status.NopStatusListener"/>
  <appender name="text" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d{yyyy-MM-dd'T'HH:mm:ss.SSSX,UTC} %-5level %logger{0}: %msg%n</pattern>
    </encoder>
  </appender>
  <appender name="json" class="ch.qos.logback.core.ConsoleAppender">
    <encoder class="co.elastic.logging.logback.EcsEncoder">
      <serviceName>sandglass-agent</serviceName>
    </encoder>
  </appender>
  <logger name="dev.sandglass" level="${sandglass.log.level:-info}"/>
  <logger name="io.fabric8.kubernetes.client.dsl.internal.VersionUsageUtils" level="error"/>
  <root level="warn">
    <appender-ref ref="${sandglass.log.format:-text}"/>
  </root>
</configuration>
