import java.io.File;
import java.time.Duration;
import java.util.*;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.message.*;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.*;

public class Stock {
  public static void main(String[] args) throws Exception {
    if (args[0].equals("avro")) avro(args);
    else {
      produce(args[1], args[2]);
      consume(args[1], args[3], Integer.parseInt(args[4]));
    }
  }

  /** For each schema file and message: reads the message, and prints it written anew. */
  static void avro(String[] args) throws Exception {
    for (int i = 1; i < args.length; i += 2) {
      Schema schema = new Schema.Parser().parse(new File(args[i]));
      Object record = new BinaryMessageDecoder<>(GenericData.get(), schema).decode(HexFormat.of().parseHex(args[i + 1]));
      var bytes = new BinaryMessageEncoder<>(GenericData.get(), schema).encode(record);
      System.out.println(HexFormat.of().formatHex(bytes.array(), 0, bytes.limit()));
    }
  }

  /** With each codec: records of several keys with a header, of which some are large and one has no value. */
  static void produce(String brokers, String topic) {
    for (String codec : List.of("none", "gzip", "snappy", "lz4", "zstd")) {
      Map<String, Object> config = Map.of("bootstrap.servers", brokers, "compression.type", codec, "linger.ms", 1000,
          "batch.size", 1_000_000, "max.request.size", 4_000_000);
      try (var producer = new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
        for (int i = 0; i < 40; i++) {
          int repeats = i == 7 && !codec.equals("none") ? 400_000 : 20;
          var record = new ProducerRecord<>(topic, codec + "é".repeat(i % 3) + ":" + i, i == 9 ? null : (i + " of ").repeat(repeats));
          record.headers().add("trace", new byte[] {1, 2, 3});
          producer.send(record);
        }
      }
    }
  }

  /** Prints the records of partition 0. */
  static void consume(String brokers, String topic, int count) {
    Map<String, Object> config = Map.of("bootstrap.servers", brokers, "auto.offset.reset", "earliest");
    try (var consumer = new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer())) {
      consumer.assign(List.of(new TopicPartition(topic, 0)));
      for (int polls = 0; count > 0 && polls < 60; polls++) {
        for (var record : consumer.poll(Duration.ofSeconds(1))) {
          System.out.println(record.value());
          count--;
        }
      }
    }
  }
}
