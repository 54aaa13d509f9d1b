package shufflewatch;

import static java.util.Collections.singletonMap;

import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.common.security.JaasContext;

/** How to reach Kafka. The client's settings can hold secrets, so no message here quotes one. */
final class KafkaSettings {
  static final String COMPRESSION = "compression.type";
  static final String UNCOMPRESSED = "none";

  private static final String CLIENT_PREFIX = "kafka.";
  private static final String JAAS = "sasl.jaas.config";

  /** In pieces, or shading would rewrite it as well. */
  private static final String KAFKA_PACKAGE = String.join(".", "org", "apache", "kafka", "common");

  private static final String SHADED_PACKAGE = KafkaException.class.getPackage().getName();

  final String brokers;
  final String topic;
  private final Map<String, String> settings;

  /** @param settings Those under {@code spark.shufflewatch.}, without that prefix. */
  KafkaSettings(Map<String, String> settings) {
    this.settings = settings;
    brokers = settings.getOrDefault("brokers", "").trim();
    topic = settings.getOrDefault("topic", "shufflewatch.events").trim();
    if (brokers.isEmpty()) throw new IllegalArgumentException("spark.shufflewatch.brokers is not set");
  }

  /** Reads the file anew, as it may have been replaced since the last connection. */
  Map<String, Object> clientConfig() {
    Map<String, Object> config = new HashMap<>();
    config.put("client.id", "shufflewatch-listener");
    config.put("acks", "all");
    config.put("compression.gzip.level", "1");
    // Azure drops a connection that has been idle for four minutes, and tells neither end.
    config.put("connections.max.idle.ms", "180000");
    // These only decide how soon an outage is logged. The publisher retries for as long as it runs.
    config.put("max.block.ms", "30000");
    config.put("default.api.timeout.ms", "30000");

    usersSettings().forEach((key, value) -> config.put(key, withShadedClasses(key, value)));
    if (config.containsKey(JAAS)) checkJaas((String) config.get(JAAS));

    config.put("bootstrap.servers", brokers);
    // One request at a time keeps the order. Idempotence would too, but older brokers want an ACL for it.
    config.put("enable.idempotence", "false");
    config.put("max.in.flight.requests.per.connection", "1");
    // What the publisher sends and flushes at once travels as one batch. Even uncompressed, that fits
    // a broker's default limit of 1 MiB and the 1,046,528 bytes of Event Hubs.
    config.put("batch.size", "1000000");
    config.put("linger.ms", "1000");
    // The jar has no other codec, and none of the classes that push metrics.
    if (!UNCOMPRESSED.equals(config.get(COMPRESSION))) config.put(COMPRESSION, "gzip");
    config.put("enable.metrics.push", "false");
    return config;
  }

  private Map<String, String> usersSettings() {
    Map<String, String> client = new HashMap<>();
    String file = settings.get("kafkaPropertiesFile");
    if (file != null) read(file).forEach((key, value) -> client.put((String) key, (String) value));
    settings.forEach(
        (key, value) -> {
          if (key.startsWith(CLIENT_PREFIX)) client.put(key.substring(CLIENT_PREFIX.length()), value);
        });
    return client;
  }

  private static Properties read(String file) {
    try (Reader reader = Files.newBufferedReader(Paths.get(file))) {
      Properties properties = new Properties();
      properties.load(reader);
      return properties;
    } catch (IOException failure) {
      throw new IllegalArgumentException(
          "cannot read " + file + " on the driver (" + failure.getClass().getSimpleName() + ")");
    }
  }

  /** Users name Kafka's classes as its manual does, and the jar has them under another package. */
  private static String withShadedClasses(String key, String value) {
    boolean namesClass = key.equals(JAAS) || key.endsWith(".class");
    if (!namesClass || !value.trim().startsWith(KAFKA_PACKAGE)) return value;
    return SHADED_PACKAGE + value.trim().substring(KAFKA_PACKAGE.length());
  }

  /** Kafka's own complaint quotes the word that it stumbled on, which may be the password. */
  private static void checkJaas(String jaas) {
    try {
      JaasContext.loadClientContext(singletonMap(JAAS, new Password(jaas)));
    } catch (RuntimeException quotesSecret) {
      throw new IllegalArgumentException(JAAS + " is malformed. Check its quotes and its final semicolon");
    }
  }
}
