#include "dialects/mesh/logging.hpp"

#include "dialects/mesh/details.hpp"

namespace davit::mesh {
namespace {

constexpr int files_kept = 5;

/// When a log file is rotated: after some days, or at a size.
struct Rotation {
  int days = 0;
  int megabytes = 0;
};

/// Nothing if no file is wanted.
std::optional<Rotation> rotation_of(const Component& component) {
  const auto policy = component[component.package.section]["log"]["rotatePolicy"].text();
  if (policy.empty())
    return has_log_sidecar(component) ? std::optional(Rotation{.megabytes = 10}) : std::nullopt;
  if (policy.starts_with("Timed")) {
    const int days_unless_daily = policy.ends_with("Weekly") ? 7 : 30;
    return Rotation{.days = policy.ends_with("Daily") ? 1 : days_unless_daily};
  }
  const auto size = parse_integer(cut(cut(policy, "With").after, "MB").before);
  return Rotation{.megabytes = static_cast<int>(size.value_or(0))};
}

std::string log4j_configuration(View log, std::optional<Rotation> rotation) {
  const std::string_view layout =
      log["format"].text() == "json"
          ? R"(<JSONLayout compact="true" eventEol="true"/>)"
          : R"(<PatternLayout pattern="%d{ISO8601_OFFSET_DATE_TIME_HHMM} [%t] %-5level %logger{36} - %msg%n"/>)";
  std::string appenders = fmt::format(R"(<Console name="console">{}</Console>)", layout);
  std::string references = R"(<AppenderRef ref="console"/>)";
  if (rotation) {
    const std::string policy =
        rotation->days > 0
            ? fmt::format(R"(<TimeBasedTriggeringPolicy interval="{}"/>)", rotation->days)
            : fmt::format(R"(<SizeBasedTriggeringPolicy size="{} MB"/>)", rotation->megabytes);
    appenders += fmt::format(
        R"(<RollingFile name="file" fileName="{0}.log" filePattern="{0}.{1}%i.log.gz">{2}{3})"
        R"(<DefaultRolloverStrategy max="{4}"/></RollingFile>)",
        "${sys:pulsar.function.log.dir}/${sys:pulsar.function.log.file}",
        rotation->days > 0 ? "%d{yyyy-MM-dd}-" : "", layout, policy, files_kept);
    references += R"(<AppenderRef ref="file"/>)";
  }
  return fmt::format(
      R"(<Configuration><Appenders>{}</Appenders>)"
      R"(<Loggers><Root level="${{sys:pulsar.log.level:-INFO}}">{}</Root></Loggers></Configuration>)",
      appenders, references);
}

std::string python_level(std::string_view level) {
  static const StringMap names = {{"all", "DEBUG"},      {"trace", "DEBUG"},
                                  {"warn", "WARNING"},   {"off", "CRITICAL"},
                                  {"fatal", "CRITICAL"}, {"panic", "CRITICAL"}};
  return names.contains(level) ? std::string(lookup(names, level)) : uppercase(level);
}

std::string python_configuration(View log, std::optional<Rotation> rotation) {
  std::string text = fmt::format(
      "[loggers]\nkeys=root\n[handlers]\nkeys={0}\n[formatters]\nkeys=line\n"
      "[logger_root]\nlevel={1}\nhandlers={0}\n"
      "[formatter_line]\n{2}\n"
      "[handler_console]\nclass=StreamHandler\nformatter=line\nargs=(sys.stdout,)\n",
      rotation ? "console,file" : "console", python_level(log["level"].text("info")),
      log["format"].text() == "json"
          ? "class=pythonjsonlogger.jsonlogger.JsonFormatter\nformat=%(message)s"
          : "format=[%(asctime)s] [%(levelname)s] %(filename)s:%(lineno)d %(message)s");
  if (!rotation) return text;
  const bool timed = rotation->days > 0;
  return text + fmt::format(
                    "[handler_file]\nclass=handlers.{}RotatingFileHandler\nformatter=line\n"
                    "args=('logs/functions/instance.log', '{}', {}, {})\n",
                    timed ? "Timed" : "", timed ? "D" : "a",
                    timed ? rotation->days : rotation->megabytes << 20U, files_kept);
}

/// Mounts the user's configuration as `folder/file`, or else has `content` written there.
std::string provide(Script& script, Container& container, View log, std::string_view folder,
                    std::string_view file, std::string_view content) {
  const View given = log["logConfig"];
  if (given.exists()) {
    JsonObject source;
    source["name"] = given["name"].text();
    array_at(source, "items")
        .emplace_back(JsonObject{{"key", given["key"].text()}, {"path", file}});
    container.mount(JsonObject{{"name", "log-configuration"}, {"configMap", std::move(source)}},
                    folder);
  } else {
    script.line("mkdir -p {0} && printf %s {2} >{0}/{1}", folder, file, script.word(content));
  }
  return fmt::format("{}/{}", folder, file);
}

JsonObject filebeat_login(const Connection& connection) {
  JsonObject login;
  const Json given = parse_json(connection.auth_parameters.text).value_or(Json());
  if (connection.auth_plugin.text == oauth2_plugin) {
    login["oauth2"] = JsonObject{{"enabled", true},
                                 {"issuerUrl", View(given)["issuerUrl"].text()},
                                 {"privateKey", View(given)["privateKey"].text()},
                                 {"audience", View(given)["audience"].text()},
                                 {"scope", View(given)["scope"].text()}};
  } else if (connection.auth_plugin.exists()) {
    login["token"] = "${clientAuthenticationParameters}";
  }
  return login;
}

}  // namespace

std::string configure_java_log(Script& script, Container& container, const Component& component) {
  const View log = component["java"]["log"];
  const bool is_yaml = log["logConfig"].exists() && log["javaLog4JConfigFileType"].text() == "yaml";
  return provide(script, container, log, "/pulsar/conf/java-log",
                 is_yaml ? "java_instance_log4j.yaml" : "java_instance_log4j.xml",
                 log4j_configuration(log, rotation_of(component)));
}

std::string configure_python_log(Script& script, Container& container, const Component& component) {
  const View log = component["python"]["log"];
  if (log["level"].exists() ||
      log["logConfig"].exists()) {  // The instance would override the level.
    script.line("sed -i '/^  Log.setLevel/d' /pulsar/instances/python-instance/log.py");
  }
  script.line("mkdir -p logs/functions");
  return provide(script, container, log, "/pulsar/conf/python-log", "python_instance_logging.ini",
                 python_configuration(log, rotation_of(component)));
}

Container log_sidecar(const Component& component, Container& instance) {
  constexpr std::string_view folder = "/pulsar/logs/functions";
  constexpr std::string_view file = "/usr/share/filebeat/config/filebeat.yaml";
  Container sidecar("filebeat", component["filebeatImage"].text("streamnative/filebeat:v0.6.0"),
                    "IfNotPresent");
  object_at(sidecar.json, "securityContext")["runAsUser"] = 1000;
  set_unless_empty(sidecar.json, "volumeMounts", component["volumeMounts"].json());
  for (Container* container : {&instance, &sidecar}) {
    container->mount(JsonObject{{"name", "filebeat-logs"}, {"emptyDir", JsonObject()}}, folder);
  }
  const Connection connection = connect(sidecar, component, Connection::Use::messages);
  sidecar.add_variables(instance.json["env"]);
  sidecar.set_variable("logTopic", component["logTopic"].text());
  if (!connection.auth_parameters.text.empty() && connection.auth_plugin.text != oauth2_plugin) {
    sidecar.set_variable("clientAuthenticationParameters", connection.auth_parameters.text);
  }

  JsonObject output = filebeat_login(connection);
  output.insert({{"url", "${brokerServiceURL}"},
                 {"topic", "${logTopic}"},
                 {"name", "${POD_NAME}"},
                 {"fast_fail", true}});
  JsonObject input;
  input["type"] = "log";
  array_at(input, "paths").emplace_back(fmt::format("{}/*.log", folder));
  JsonObject configuration;
  array_at(configuration, "filebeat.inputs").emplace_back(std::move(input));
  configuration["output.pulsar"] = std::move(output);

  Script script;
  script.line("printf %s {} >{} || exit",
              script.word(to_canonical_string(std::move(configuration))), file);
  script.line("exec /usr/share/filebeat/filebeat -e -c {}", file);
  sidecar.json["command"] = script.command("sh");
  return sidecar;
}

}  // namespace davit::mesh
