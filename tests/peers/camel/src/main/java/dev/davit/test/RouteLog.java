package dev.davit.test;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import org.apache.camel.util.json.Jsoner;

/** Writes what routes log as `davit route run --log-format json` does. */
public final class RouteLog extends AppenderBase<ILoggingEvent> {
  private static volatile Path file = Path.of("/dev/stdout");

  static void writeTo(Path next) {
    file = next;
  }

  @Override
  protected void append(ILoggingEvent event) {
    var entry =
        Map.of(
            "level", event.getLevel().toString(),
            "logger", event.getLoggerName(),
            "message", String.valueOf(event.getFormattedMessage()));
    try {
      Files.writeString(file, Jsoner.serialize(entry) + "\n", StandardOpenOption.APPEND);
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }
}
