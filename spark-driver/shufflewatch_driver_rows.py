"""Keeps a query's rows in a file, so that neither the JVM nor Python has to hold them all.

The file is a series of frames, each a length and then that many bytes. The first is the schema, and each of
the others a pickled list of rows, as the JVM sends them to PySpark. Reading it needs no JVM.
"""

import inspect
import json
import pickle
import struct
from typing import Any, BinaryIO, List, Optional, Tuple

from pyspark import SparkContext, StorageLevel
from pyspark.sql import DataFrame, types

LENGTH = struct.Struct(">i")
FEW_ROWS = 10_000
LARGEST_COLLECTED_LIMIT = 1_000_000
PIECE_BYTES = 256 * 1024


def keep(frame: DataFrame, path: str) -> int:
    """Runs the query, and gives the number of its rows."""
    with open(path, "wb") as file:
        write_frame(file, frame.schema.json().encode())
        if needs_collect(frame):
            rows = frame.collect()
            for start in range(0, len(rows), FEW_ROWS):
                write_frame(file, pickle.dumps([tuple(row) for row in rows[start : start + FEW_ROWS]]))
            return len(rows)
    return append_blocks(checkpoint(frame), path)


def read_piece(path: str, offset: int) -> Tuple[types.StructType, List[Any], int]:
    """Gives the schema, the next rows, and the offset of those after them. Offset 0 is the first row."""
    with open(path, "rb") as file:
        schema = types.StructType.fromJson(json.loads(read_frame(file)))
        start = file.seek(max(offset, file.tell()))
        rows: List[Any] = []
        while file.tell() - start < PIECE_BYTES and (batch := read_frame(file)):
            rows += pickle.loads(batch)
        return schema, rows, file.tell()


def needs_collect(frame: DataFrame) -> bool:
    """Only collect stops a LIMIT early, skips an OFFSET in order, and answers a command without a job."""
    execution = frame._jdf.queryExecution()
    root, most = execution.sparkPlan(), execution.optimizedPlan().maxRows()
    has_limit = root.nodeName() in ("CollectLimit", "TakeOrderedAndProject")
    few = LARGEST_COLLECTED_LIMIT if has_limit else FEW_ROWS
    if frame.isLocal() or (most.isDefined() and most.get() <= few):
        return True
    return root.nodeName() == "CollectLimit" and root.child().outputOrdering().nonEmpty()


def checkpoint(frame: DataFrame) -> DataFrame:
    """Runs the plan that collect would run, as one job, and leaves the rows with the executors.

    toLocalIterator would run one task at a time, each as a job, and the findings would be about that.
    """
    if "storageLevel" in inspect.signature(frame.localCheckpoint).parameters:
        return frame.localCheckpoint(storageLevel=StorageLevel.DISK_ONLY)
    return frame.localCheckpoint()


def append_blocks(kept: DataFrame, path: str) -> int:
    """The driver reads each partition's block itself. A job that did so would be in the run's events."""
    jvm = SparkContext._jvm
    spark, io = jvm.org.apache.spark, jvm.java.io
    execution = kept._jdf.queryExecution()
    pickled = kept._jdf.javaToPython().rdd()
    output = io.DataOutputStream(io.BufferedOutputStream(io.FileOutputStream(path, True)))
    try:
        for partition in pickled.partitions():
            task = getattr(getattr(spark, "TaskContext$"), "MODULE$").empty()
            spark.api.python.PythonRDD.writeIteratorToStream(pickled.iterator(partition, task), output)
    finally:
        output.close()
        execution.analyzed().rdd().unpersist(False)
    return execution.executedPlan().collectLeaves().head().longMetric("numOutputRows").value()


def write_frame(file: BinaryIO, content: bytes) -> None:
    file.write(LENGTH.pack(len(content)) + content)


def read_frame(file: BinaryIO) -> Optional[bytes]:
    header = file.read(LENGTH.size)
    return file.read(*LENGTH.unpack(header)) if header else None
