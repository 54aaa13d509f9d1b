package shufflewatch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** Holds the listener to the vectors that the TypeScript producer is held to. */
class VectorsTest {
  @Test
  void secretsInTextAreMasked() throws IOException {
    for (JsonElement pair : vectors("texts")) {
      String text = pair.getAsJsonArray().get(0).getAsString();
      assertEquals(pair.getAsJsonArray().get(1).getAsString(), TextScrubber.scrub(text), text);
    }
  }

  @Test
  void harmlessTextIsLeftAlone() throws IOException {
    for (JsonElement text : vectors("harmlessTexts")) {
      assertEquals(text.getAsString(), TextScrubber.scrub(text.getAsString()));
    }
  }

  /** The limit only catches quadratic work. */
  @Test
  void longRunsOfOnePieceAreScrubbed() throws IOException {
    for (JsonElement vector : vectors("slowPieces")) {
      String piece = vector.getAsString();
      String text = "x://u:hunter2@h SetCommand " + repeat(piece, 100_000 / piece.length());
      String scrubbed = assertTimeoutPreemptively(Duration.ofMinutes(1), () -> TextScrubber.scrub(text), piece);
      assertTrue(scrubbed.startsWith("x://u:" + SecretNames.MASK), piece);
    }
  }

  @Test
  void eventsAreRedactedAndASecondPassChangesNothing() throws IOException {
    for (JsonElement element : vectors("events")) {
      JsonObject vector = element.getAsJsonObject();
      String about = vector.get("about").getAsString();
      JsonObject event = vector.getAsJsonObject("event").deepCopy();
      assertEquals(!event.equals(vector.get("redacted")), new Redactor().redact(event), about);
      assertEquals(vector.get("redacted"), event, about);
      assertFalse(new Redactor().redact(event), about);
    }
  }

  @Test
  void aQuerysSecretsAreRememberedUntilItEnds() throws IOException {
    Redactor redactor = new Redactor();
    for (JsonElement step : vectors("querySteps")) {
      JsonObject event = step.getAsJsonObject().getAsJsonObject("event");
      redactor.redact(event);
      assertEquals(step.getAsJsonObject().get("redacted"), event);
    }
  }

  @Test
  void runsBecomeRecords() throws Exception {
    for (JsonElement element : vectors("runs")) {
      JsonObject vector = element.getAsJsonObject();
      JsonObject fill = vector.getAsJsonObject("fill");
      String filling = fill == null ? "" : repeat(fill.get("text").getAsString(), fill.get("times").getAsInt());
      List<Envelope> envelopes = new ArrayList<>();
      RunStamper stamper = new RunStamper(new Run("fallback", "", 0), Long.MAX_VALUE, envelopes::add);
      long seq = 0;
      for (JsonElement line : vector.getAsJsonArray("lines")) {
        stamper.push(seq++, line.getAsString().replace("§", filling), Priority.HIGH);
      }
      JsonArray records = new JsonArray();
      for (Envelope envelope : envelopes) {
        for (ProducerRecord<byte[], byte[]> record : envelope.records("topic")) records.add(describe(record));
      }
      assertEquals(vector.get("records"), records, vector.get("about").getAsString());
    }
  }

  private static JsonObject describe(ProducerRecord<byte[], byte[]> record) throws Exception {
    JsonObject headers = new JsonObject();
    record.headers().forEach(header -> headers.addProperty(header.key(), new String(header.value(), UTF_8)));
    JsonObject description = new JsonObject();
    description.addProperty("key", new String(record.key(), UTF_8));
    description.add("headers", headers);
    if (record.value().length < 1000) {
      description.addProperty("value", new String(record.value(), UTF_8));
    } else {
      byte[] hash = MessageDigest.getInstance("SHA-256").digest(record.value());
      description.addProperty("sha256", String.format("%064x", new BigInteger(1, hash)));
    }
    return description;
  }

  /** `npm test` names a file that adds the TypeScript producer's answers for random text and a real log. */
  private static JsonArray vectors(String kind) throws IOException {
    byte[] file = Files.readAllBytes(Paths.get(System.getProperty("vectors", "src/test/resources/vectors.json")));
    JsonArray vectors = JsonParser.parseString(new String(file, UTF_8)).getAsJsonObject().getAsJsonArray(kind);
    assertFalse(vectors.isEmpty());
    return vectors;
  }

  private static String repeat(String text, int times) {
    return String.join("", Collections.nCopies(times, text));
  }
}
