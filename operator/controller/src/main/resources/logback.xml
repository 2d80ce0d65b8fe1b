<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d{yyyy-MM-dd'T'HH:mm:ss.SSSX,UTC} %-5level %logger{0} %msg%n</pattern>
    </encoder>
  </appender>
  <logger name="dev.sandglass" level="${sandglass.log.level:-info}"/>
  <logger name="io.javaoperatorsdk" level="${sandglass.log.level:-info}"/>
  <root level="warn">
    <appender-ref ref="console"/>
  </root>
</configuration>
