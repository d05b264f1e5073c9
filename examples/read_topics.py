"""Prints the records of Vitalgate's Kafka topics as JSON lines.

    pip install -r requirements.txt
    python read_topics.py localhost:9092 alerts.mortality alerts.potassium
"""

import io
import json
import sys
from pathlib import Path

from confluent_kafka import Consumer, KafkaException
from fastavro import schemaless_reader
from fastavro.schema import fingerprint, to_parsing_canonical_form

# In Avro's single-object encoding, a value begins with C3 01 and the fingerprint of its schema.
SCHEMAS = {}
for file in (Path(__file__).resolve().parent.parent / "schemas").glob("*.avsc"):
    schema = json.loads(file.read_text(encoding="utf-8"))
    SCHEMAS[bytes.fromhex("c301" + fingerprint(to_parsing_canonical_form(schema), "CRC-64-AVRO"))] = schema

brokers, *topics = sys.argv[1:]
consumer = Consumer(
    {
        "bootstrap.servers": brokers,
        "group.id": "my-dashboard",
        "auto.offset.reset": "earliest",
        # Without it, an alert could be seen twice after a worker's crash.
        "isolation.level": "read_committed",
        # A record counts as read only once it has been dealt with.
        "enable.auto.offset.store": False,
    }
)
consumer.subscribe(topics)
try:
    while True:
        message = consumer.poll(1)
        if message is None:
            continue
        if message.error():
            raise KafkaException(message.error())
        value = io.BytesIO(message.value())
        record = schemaless_reader(value, SCHEMAS[value.read(10)])
        print(json.dumps(record, default=str), flush=True)
        consumer.store_offsets(message)
except KeyboardInterrupt:
    pass
finally:
    consumer.close()
