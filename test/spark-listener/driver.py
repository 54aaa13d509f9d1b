"""Runs applications one after another as a test asks, so that they share one JVM."""

import json
import socket
import sys

from pyspark import SparkConf, SparkContext
from pyspark.sql import SparkSession

spark = None


def start(settings):
    global spark
    spark = SparkSession(SparkContext(conf=SparkConf().setAll(settings.items())))
    return spark.sparkContext.applicationId


def sql(statement):
    return spark.sql(statement).collect()


def stream(checkpoint):
    """Runs one batch of a stateful stream."""
    spark.conf.set("spark.sql.shuffle.partitions", 1)
    counts = spark.readStream.format("rate-micro-batch").option("rowsPerBatch", 50).load().groupBy("value").count()
    writer = counts.writeStream.format("noop").outputMode("update").option("checkpointLocation", checkpoint)
    writer.trigger(once=True).start().awaitTermination()


def stop(_):
    spark.stop()


channel = socket.create_connection(("127.0.0.1", int(sys.argv[1]))).makefile("rw", encoding="utf-8")
for line in channel:
    action, argument = json.loads(line)
    answer = {"start": start, "sql": sql, "stream": stream, "stop": stop}[action](argument)
    print(json.dumps(answer), file=channel, flush=True)
