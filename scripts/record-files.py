"""Writes the files in test/fixtures/engine/files with Spark and pyarrow. Needs pyspark 4.1 and pyarrow."""
import glob
import shutil
import tempfile
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import SparkSession

FOLDER = Path(__file__).parent.parent / "test/fixtures/engine/files"
ROWS = 60

QUERY = f"""
SELECT id, id % 2 = 0 AS flag, CAST(id - 30 AS TINYINT) AS tiny, CAST(id / 4 AS FLOAT) AS ratio,
  IF(id % 5 = 0, NULL, concat('é', id % 7)) AS word,
  CAST(id - 30.25 AS DECIMAL(7, 2)) AS small, CAST(id * -1000000.5 AS DECIMAL(15, 2)) AS medium,
  IF(id % 4 = 0, NULL, CAST((id - 30) * 1234567890123456789012.5 AS DECIMAL(38, 6))) AS wide,
  date_add(DATE '1969-12-01', CAST(id AS INT)) AS day, timestamp_micros((id - 30) * 86400123456) AS moment,
  CAST(timestamp_micros(id * 1000001) AS TIMESTAMP_NTZ) AS local,
  IF(id % 3 = 0, NULL, slice(array(id, NULL, 2), 1, CAST(id % 4 AS INT))) AS items,
  IF(id % 6 = 0, NULL, map('a', array(id), 'b', NULL)) AS lookup,
  IF(id % 7 = 0, NULL, named_struct('x', id, 'y', array(named_struct('z', 'q')))) AS nested
FROM range(0, {ROWS}, 1, 1)
"""

OLD_DAYS = """
SELECT text, date(text) AS day, timestamp(text) AS moment, array(named_struct('day', date(text))) AS nested
FROM VALUES ('0001-01-01 00:00:00'), ('1001-01-01 01:02:03.456'), ('1500-02-28 00:00:00'), ('1500-03-01 00:00:00'),
  ('1582-10-04 23:59:59'), ('1582-10-15 00:00:00'), ('1899-12-31 12:00:00'), ('2024-01-31 09:30:00'), (NULL) t(text)
"""

COLLATED = """
SELECT c, c COLLATE UTF8_LCASE AS folded, named_struct('items', array(c COLLATE UNICODE_CI)) AS nested
FROM VALUES ('AB') t(c)
"""


def save(writer, name, **options):
    with tempfile.TemporaryDirectory() as scratch:
        writer.parquet(f"{scratch}/out", **options)
        shutil.copy(glob.glob(f"{scratch}/out/*.parquet")[0], FOLDER / f"{name}.parquet")


def write_with_spark():
    spark = SparkSession.builder.master("local[1]").config("spark.sql.session.timeZone", "UTC").getOrCreate()
    for name, codec, legacy, version in [
        ("spark", "snappy", False, "v1"),
        ("spark-legacy-lz4", "lz4", True, "v1"),
        ("spark-v2-zstd", "zstd", False, "v2"),
    ]:
        spark.conf.set("spark.sql.parquet.writeLegacyFormat", legacy)
        save(spark.sql(QUERY).write.option("parquet.writer.version", version), name, compression=codec)

    save(spark.sql(COLLATED).write, "spark-collated")
    for name, dates, int96, timestamps, zone in [
        ("spark-hybrid", "LEGACY", "LEGACY", "INT96", "UTC"),
        ("spark-hybrid-int64", "LEGACY", "CORRECTED", "TIMESTAMP_MILLIS", "UTC"),
        ("spark-hybrid-dates", "LEGACY", "CORRECTED", "INT96", "UTC"),
        ("spark-hybrid-paris", "LEGACY", "LEGACY", "INT96", "Europe/Paris"),
    ]:
        spark.conf.set("spark.sql.parquet.datetimeRebaseModeInWrite", dates)
        spark.conf.set("spark.sql.parquet.int96RebaseModeInWrite", int96)
        spark.conf.set("spark.sql.parquet.outputTimestampType", timestamps)
        spark.conf.set("spark.sql.session.timeZone", zone)
        save(spark.sql(OLD_DAYS).coalesce(1).write, name)


def column(kind, value):
    return pa.array([None if i % 5 == 4 else value(i) for i in range(ROWS)], kind)


def write_with_pyarrow():
    table = pa.table(
        {
            "u8": column(pa.uint8(), lambda i: 255 - i),
            "u32": column(pa.uint32(), lambda i: 2**32 - 1 - i),
            "u64": column(pa.uint64(), lambda i: 2**64 - 1 - i),
            "i16": column(pa.int16(), lambda i: -i),
            "flag": column(pa.bool_(), lambda i: i % 3 == 0),
            "ratio": column(pa.float32(), lambda i: i / 8),
            "price": column(pa.decimal128(9, 2), lambda i: Decimal(i - 30) / 4),
            "wide": column(pa.decimal128(30, 2), lambda i: Decimal((i - 30) * 10**20)),
            "word": column(pa.large_string(), lambda i: f"prefix{i}"),
            "bytes": column(pa.binary(2), lambda i: bytes([i, 255])),
            "kind": column(pa.string(), lambda i: "abc"[i % 3]).dictionary_encode(),
            "nanos": column(pa.timestamp("ns"), lambda i: (i - 30) * 10**15 + 7000),
            "millis": column(pa.timestamp("ms", "Asia/Tokyo"), lambda i: i * 1001),
            "lists": column(pa.large_list(pa.list_(pa.int32())), lambda i: [[i, None], None, []][: i % 4]),
            "point": column(pa.struct([("x", pa.int64()), ("y", pa.string())]), lambda i: {"x": i, "y": None}),
        }
    )
    pq.write_table(table, FOLDER / "pyarrow-gzip.parquet", compression="gzip", data_page_size=40, write_batch_size=7)
    encodings = {"i16": "DELTA_BINARY_PACKED", "word": "DELTA_BYTE_ARRAY", "ratio": "BYTE_STREAM_SPLIT"}
    pq.write_table(
        table,
        FOLDER / "pyarrow-v2-lz4.parquet",
        compression="lz4",
        data_page_version="2.0",
        use_dictionary=False,
        column_encoding=encodings,
    )
    for name, open_writer, codec in [
        ("pyarrow.arrows", pa.ipc.new_stream, None),
        ("pyarrow-lz4.feather", pa.ipc.new_file, "lz4"),
        ("pyarrow-zstd.arrow", pa.ipc.new_file, "zstd"),
    ]:
        with open_writer(FOLDER / name, table.schema, options=pa.ipc.IpcWriteOptions(compression=codec)) as writer:
            writer.write_table(table, max_chunksize=37)


write_with_pyarrow()
write_with_spark()
