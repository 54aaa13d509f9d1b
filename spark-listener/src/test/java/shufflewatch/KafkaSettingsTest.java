package shufflewatch;

import static java.util.Arrays.asList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KafkaSettingsTest {
  private final Map<String, String> settings = new HashMap<>();

  @Test
  void theBrokersMustBeNamed() {
    Exception failure = assertThrows(IllegalArgumentException.class, () -> new KafkaSettings(settings));
    assertEquals("spark.shufflewatch.brokers is not set", failure.getMessage());
  }

  @Test
  void aSettingOverridesTheFileAndNeitherOverridesWhatOrderNeeds(@TempDir Path folder) throws Exception {
    Path file = folder.resolve("client.properties");
    Files.write(file, asList("security.protocol=SSL", "acks=0", "max.in.flight.requests.per.connection=5"));
    settings.put("kafkaPropertiesFile", file.toString());
    settings.put("kafka.acks", "1");
    Map<String, Object> config = clientConfig();
    assertEquals("SSL", config.get("security.protocol"));
    assertEquals("1", config.get("acks"));
    assertEquals("1", config.get("max.in.flight.requests.per.connection"));
  }

  @Test
  void compressionCanBeSwitchedOffButNotToACodecThatTheJarLacks() {
    assertEquals("gzip", clientConfig().get("compression.type"));
    settings.put("kafka.compression.type", "zstd");
    assertEquals("gzip", clientConfig().get("compression.type"));
    settings.put("kafka.compression.type", "none");
    assertEquals("none", clientConfig().get("compression.type"));
  }

  @Test
  void aMissingFileIsNamed() {
    settings.put("kafkaPropertiesFile", "absent.properties");
    assertTrue(Log.describe(assertThrows(Exception.class, this::clientConfig)).contains("absent.properties"));
  }

  @Test
  void aMalformedSignInIsRefusedWithoutBeingQuoted() {
    settings.put("kafka.sasl.jaas.config", "some.LoginModule required password=correct hunter2;");
    String message = Log.describe(assertThrows(Exception.class, this::clientConfig));
    assertTrue(message.contains("sasl.jaas.config is malformed"));
    assertFalse(message.contains("hunter2"));
  }

  private Map<String, Object> clientConfig() {
    settings.put("brokers", "127.0.0.1:9092");
    return new KafkaSettings(settings).clientConfig();
  }
}
