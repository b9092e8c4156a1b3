<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder><pattern>%d %-5level [%logger] %msg%n</pattern></encoder>
  </appender>
  <root level="${LOG_LEVEL:-INFO}"><appender-ref ref="console"/></root>
</configuration>
