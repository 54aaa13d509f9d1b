package shufflewatch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Arrays.asList;
import static java.util.Collections.nCopies;
import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The time limit only catches a hang. */
@Timeout(60)
class PublisherTest {
  private static final String START =
      "{\"Event\":\"SparkListenerApplicationStart\",\"App ID\":\"app\",\"Timestamp\":1}";
  private static final String END = "{\"Event\":\"SparkListenerApplicationEnd\"}";
  private static final String TASK = "{\"Event\":\"SparkListenerTaskEnd\"}";
  private static final Run FALLBACK = new Run("fallback", "", 7);
  private static final long PATIENT = 50_000;

  private final List<ProducerRecord<byte[], byte[]>> stored = new CopyOnWriteArrayList<>();
  private final AtomicInteger failures = new AtomicInteger();
  private final CountDownLatch closed = new CountDownLatch(1);
  private CountDownLatch answering = new CountDownLatch(0);

  @Test
  void eventsArriveInOrderOnceAnOutageIsOver() throws Exception {
    failures.set(2);
    Publisher publisher = start(100, 1 << 20, PATIENT);
    publish(publisher, START, TASK, END);
    publisher.end();
    assertEquals(asList(START, TASK, END), values());
    assertEquals(0, publisher.unpublished());
  }

  @Test
  void aFullQueueDropsTasksFirstAndLeavesHolesInTheNumbers() throws Exception {
    CountDownLatch encoding = new CountDownLatch(1);
    Publisher publisher = start(4, 1 << 20, PATIENT);
    publisher.publish(
        () -> {
          encoding.await();
          return START;
        },
        Priority.HIGH);
    publish(publisher, TASK, TASK, TASK, TASK, END);
    encoding.countDown();
    publisher.end();
    assertEquals(asList("0", "1", "2", "5"), headers("sw-seq"));
    assertEquals(2, publisher.unpublished());
  }

  @Test
  void aFullBufferDropsTasksAndKeepsTheEnd() throws Exception {
    answering = new CountDownLatch(1);
    Publisher publisher = start(1000, 4000, PATIENT);
    publish(publisher, START);
    for (int task = 0; task < 100; task++) publish(publisher, TASK);
    publisher.publish(
        () -> {
          answering.countDown();
          return END;
        },
        Priority.HIGH);
    publisher.end();
    assertEquals(END, values().get(stored.size() - 1));
    assertTrue(stored.size() < 15);
    assertEquals(102, stored.size() + publisher.unpublished());
  }

  @Test
  void aBrokerThatNeverAnswersIsGivenUpAndTheConnectionClosed() throws Exception {
    answering = new CountDownLatch(1);
    Publisher publisher = start(100, 1 << 20, 50);
    publish(publisher, START, END);
    publisher.end();
    closed.await();
    publish(publisher, TASK);
    assertEquals(3, publisher.unpublished());
  }

  @Test
  void anEventThatCannotBeEncodedOrIsTooLargeCostsOnlyItself() throws Exception {
    Publisher publisher = start(100, 10_000, PATIENT);
    publish(publisher, START, "{\"Event\":", "{\"Event\":\"" + String.join("", nCopies(10_000, "x")) + "\"}");
    publisher.publish(
        () -> {
          throw new NoSuchMethodError();
        },
        Priority.HIGH);
    publish(publisher, END);
    publisher.end();
    assertEquals(asList("0", "4"), headers("sw-seq"));
  }

  @Test
  void anEventAfterTheEndIsStoredBeforeTheBusMovesOn() throws Exception {
    Publisher publisher = start(100, 1 << 20, PATIENT);
    publish(publisher, START, END);
    publisher.end();
    publish(publisher, TASK);
    assertEquals(asList(START, END, TASK), values());
  }

  @Test
  void aRunWithoutItsStartIsNamedByTheSettings() throws Exception {
    Publisher publisher = start(100, 1 << 20, PATIENT);
    publish(publisher, TASK, END);
    publisher.end();
    assertEquals(nCopies(2, FALLBACK.id), headers("sw-run"));
  }

  @Test
  void aPlanOfAThousandLevelsIsRedactedToTheBottom() throws Exception {
    String plan =
        String.join("", nCopies(1000, "{\"children\":["))
            + "\"pwd=hunter2\""
            + String.join("", nCopies(1000, "]}"));
    String event = "{\"Event\":\"x\",\"sparkPlanInfo\":" + plan + "}";
    Publisher publisher = start(100, 1 << 20, PATIENT);
    publish(publisher, START, event);
    publisher.end();
    assertEquals(event.replace("hunter2", SecretNames.MASK), values().get(1));
  }

  @Test
  void theFilterOfSparksOwnLogIsNotPassedOn() throws Exception {
    Publisher publisher = start(100, 1 << 20, PATIENT);
    publish(publisher, START, "{\"Event\":\"x\",\"Spark Properties\":{\"spark.eventLog.excludedPatterns\":\"a\"}}");
    publisher.end();
    assertFalse(values().get(1).contains("excludedPatterns"));
  }

  private Publisher start(int queueCapacity, long bufferBytes, long closeTimeoutMs) {
    Topic topic =
        new Topic() {
          @Override
          public void send(List<Envelope> envelopes) throws InterruptedException {
            answering.await();
            if (failures.getAndDecrement() > 0) throw new NoClassDefFoundError("not even an Exception");
            envelopes.forEach(envelope -> stored.addAll(envelope.records("topic")));
          }

          @Override
          public void close() {
            closed.countDown();
          }
        };
    return Publisher.start(topic, FALLBACK, new Limits(queueCapacity, bufferBytes, closeTimeoutMs));
  }

  private static void publish(Publisher publisher, String... events) throws InterruptedException {
    for (String event : events) publisher.publish(() -> event, event.equals(TASK) ? Priority.LOW : Priority.HIGH);
  }

  private List<String> values() {
    return stored.stream().map(record -> new String(record.value(), UTF_8)).collect(toList());
  }

  private List<String> headers(String name) {
    return stored.stream()
        .map(record -> new String(record.headers().lastHeader(name).value(), UTF_8))
        .collect(toList());
  }
}
