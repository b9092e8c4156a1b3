<configuration>
  <appender name="routes" class="dev.davit.test.RouteLog"/>
  <appender name="framework" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder><pattern>%d %-5level %logger{0} - %msg%n%ex{3}</pattern></encoder>
  </appender>
  <logger name="org" level="warn" additivity="false"><appender-ref ref="framework"/></logger>
  <logger name="io" level="warn" additivity="false"><appender-ref ref="framework"/></logger>
  <root level="info"><appender-ref ref="routes"/></root>
</configuration>
