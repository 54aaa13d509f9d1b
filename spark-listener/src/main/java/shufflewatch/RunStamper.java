package shufflewatch;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.stream.JsonReader;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Turns events into envelopes, holding them back until the application's start says which run they are. */
final class RunStamper {
  /** Only executors and the environment precede the start. Past this many it is taken to be lost. */
  private static final int MAX_HELD_EVENTS = 10_000;

  private final Run fallback;
  private final long maxBytes;
  private final Consumer<Envelope> out;
  private final List<Envelope> held = new ArrayList<>();
  private final Redactor redactor = new Redactor();
  private long heldBytes;
  private Run run;

  /** @param maxBytes Bounds what is held back, and each single event. */
  RunStamper(Run fallback, long maxBytes, Consumer<Envelope> out) {
    this.fallback = fallback;
    this.maxBytes = Math.min(maxBytes, Envelope.MAX_BYTES);
    this.out = out;
  }

  /** This is the only way into an envelope, so nothing travels unredacted. */
  void push(long seq, String json, Priority priority) {
    // Before parsing, which would take several times as much of the driver's memory.
    if (json.length() > maxBytes) {
      Log.warnOnce("An event is larger than bufferSize, so it is dropped.");
      return;
    }
    JsonObject event = parse(json);
    boolean changed = redactor.redact(event) | forgetLogFilter(event);
    byte[] value = (changed ? event.toString() : json).getBytes(UTF_8);
    if (run != null) {
      out.accept(new Envelope(run, seq, value, priority));
      return;
    }

    held.add(new Envelope(fallback, seq, value, priority));
    heldBytes += value.length;
    String name = text(event, "Event", "");
    boolean isFull = held.size() >= MAX_HELD_EVENTS || heldBytes >= maxBytes;
    if (name.equals("SparkListenerApplicationStart")) release(runOf(event));
    else if (isFull || name.equals("SparkListenerApplicationEnd")) release(fallback);
  }

  private void release(Run known) {
    run = known;
    for (Envelope envelope : held) out.accept(envelope.of(run));
    held.clear();
  }

  private Run runOf(JsonObject start) {
    long time = Long.parseLong(text(start, "Timestamp", "0"));
    return new Run(text(start, "App ID", fallback.appId), text(start, "App Attempt ID", ""), time);
  }

  /** It thins out Spark's log and not what a listener hears, but would have the run taken for incomplete. */
  private static boolean forgetLogFilter(JsonObject event) {
    JsonElement settings = event.get("Spark Properties");
    return settings instanceof JsonObject
        && ((JsonObject) settings).remove("spark.eventLog.excludedPatterns") != null;
  }

  private static JsonObject parse(String json) {
    JsonReader reader = new JsonReader(new StringReader(json));
    reader.setNestingLimit(Integer.MAX_VALUE);
    return JsonParser.parseReader(reader).getAsJsonObject();
  }

  private static String text(JsonObject event, String field, String otherwise) {
    JsonElement value = event.get(field);
    return value == null || value.isJsonNull() ? otherwise : value.getAsString();
  }
}
