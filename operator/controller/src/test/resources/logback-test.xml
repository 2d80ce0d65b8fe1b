<configuration>
  <!-- The simulation starts hundreds of controllers, and loses requests on purpose. -->
  <appender name="text" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%-5level %logger{0}: %msg%n</pattern>
    </encoder>
  </appender>
  <root level="error">
    <appender-ref ref="text"/>
  </root>
</configuration>
