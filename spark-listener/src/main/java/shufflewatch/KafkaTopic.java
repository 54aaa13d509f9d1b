package shufflewatch;

import static java.util.Collections.singleton;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.errors.UnsupportedCompressionTypeException;
import org.apache.kafka.common.errors.UnsupportedForMessageFormatException;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Connects on first use and afresh after a failure, so that mended DNS, ACLs or credentials take effect. */
final class KafkaTopic implements Topic {
  private final KafkaSettings settings;
  private Producer<byte[], byte[]> producer;
  private boolean compressionRefused;

  KafkaTopic(KafkaSettings settings) {
    this.settings = settings;
  }

  @Override
  public void send(List<Envelope> envelopes) throws Exception {
    try {
      sendOnce(envelopes);
    } catch (ExecutionException failure) {
      if (compressionRefused || !refusesCompression(failure.getCause())) throw failure;
      compressionRefused = true;
      Log.info("The broker takes no compressed batches, so events go uncompressed to " + this + ".");
      sendOnce(envelopes);
    }
  }

  /** Event Hubs Standard gives the first answer. */
  private static boolean refusesCompression(Throwable answer) {
    return answer instanceof UnsupportedForMessageFormatException
        || answer instanceof UnsupportedCompressionTypeException;
  }

  private void sendOnce(List<Envelope> envelopes) throws Exception {
    try {
      if (producer == null) connect();
      List<Future<?>> receipts = new ArrayList<>();
      for (Envelope envelope : envelopes) {
        for (ProducerRecord<byte[], byte[]> record : envelope.records(settings.topic)) {
          Future<?> receipt = producer.send(record);
          // With no broker, each send would wait out its own time limit.
          if (receipt.isDone()) receipt.get();
          receipts.add(receipt);
        }
      }
      producer.flush();
      for (Future<?> receipt : receipts) receipt.get();
    } catch (Exception failure) {
      close();
      throw failure;
    }
  }

  @Override
  public void close() {
    Producer<?, ?> closing = producer;
    producer = null;
    // Kafka's client refuses to close on an interrupted thread.
    Thread.interrupted();
    if (closing != null) closing.close(Duration.ZERO);
  }

  @Override
  public String toString() {
    return "topic " + settings.topic + " at " + settings.brokers;
  }

  private void connect() throws Exception {
    Map<String, Object> config = settings.clientConfig();
    if (compressionRefused) config.put(KafkaSettings.COMPRESSION, KafkaSettings.UNCOMPRESSED);
    OwnSaslProvider.installFor(config.get("sasl.mechanism"));
    Admin admin = Admin.create(config);
    try {
      ensureTopic(admin);
    } finally {
      admin.close(Duration.ZERO);
    }
    producer = new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
  }

  /** Asks first, so that a topic made in advance needs no right to create one. */
  private void ensureTopic(Admin admin) throws ExecutionException, InterruptedException {
    Future<?> description = admin.describeTopics(singleton(settings.topic)).allTopicNames();
    if (!failsWith(UnknownTopicOrPartitionException.class, description)) return;
    NewTopic withDefaults = new NewTopic(settings.topic, Optional.empty(), Optional.empty());
    // Losing a race to create it is no error.
    failsWith(TopicExistsException.class, admin.createTopics(singleton(withDefaults)).all());
  }

  private static boolean failsWith(Class<? extends Exception> expected, Future<?> answer)
      throws ExecutionException, InterruptedException {
    try {
      answer.get();
      return false;
    } catch (ExecutionException failure) {
      if (expected.isInstance(failure.getCause())) return true;
      throw failure;
    }
  }
}
