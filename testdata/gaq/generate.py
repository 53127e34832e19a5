"""Writes the *.arrows streams beside this file with pyarrow, so that peekq's own writer is not the only witness.

Usage: python generate.py, with pyarrow from conda-forge. Each NAME.jsonl is what NAME.arrows
must replay to. Those were written from the guide's rules, and are not generated.
"""
import datetime as dt
from decimal import Decimal
from pathlib import Path

import pyarrow as pa

UNCHANGED, REMOVED = object(), object()


def stream(table, metadata, chunk=None, **options):
    metadata = {"publisherId": "p1", "queryId": "q1", "branchId": "master", "version": "1.0", **metadata}
    table = table.replace_schema_metadata({k: str(v) for k, v in metadata.items() if v is not None})
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(table, max_chunksize=chunk)
    return sink.getvalue().to_pybytes()


def full(epoch, columns, tables=1, **options):
    return stream(pa.table(columns), {"epochId": epoch, "fullRefresh": "true", "tablesInUpdate": tables}, **options)


def delta(epoch, columns, tables=1, **options):
    return stream(pa.table(columns), {"epochId": epoch, "fullRefresh": "false", "tablesInUpdate": tables}, **options)


def cells(value_type, *values):
    struct = pa.struct([("value", value_type), pa.field("is_removed", pa.bool_(), nullable=False)])
    return pa.array([None if v is UNCHANGED else {"value": None if v is REMOVED else v, "is_removed": v is REMOVED}
                     for v in values], struct)


def failure(event):
    return stream(pa.table({}), {"error": event})


def amounts(*values):
    return cells(pa.float64(), *values)


def counts(*values):
    return cells(pa.int64(), *values)


def empty(value_type):
    return pa.array([], value_type)


def history(**options):
    """Every rule of the view, on the guide's own example."""
    return [
        full(1, {"Currency": ["USD", "EUR", "GBP"], "Amount": [44.0, 52.0, 18.0], "Count": [1, 2, 3]}, chunk=2, **options),
        delta(2, {"Currency": ["USD", "EUR", "GBP"], "Amount": amounts(47.0, REMOVED, UNCHANGED),
                  "Count": counts(UNCHANGED, REMOVED, UNCHANGED)}, chunk=1, **options),
        delta(3, {"Currency": empty(pa.string()), "Amount": amounts()}, **options),
        delta(4, {"Currency": ["GBP", "JPY"], "Amount": amounts(None, 0.5)}, tables=2, **options),
        full(4, {"Currency": ["USD", "GBP"], "Count": [1, 4]}, tables=2, **options),
        full(5, {"Count": [9], "Currency": ["JPY"]}, tables=2, **options),
        delta(5, {"Currency": ["USD"], "Amount": amounts(REMOVED)}, tables=2, **options),
        full(6, {"Currency": empty(pa.string()), "Amount": empty(pa.float64())}, **options),
    ]


def types():
    def pair(value, value_type):
        return pa.array([value, None], value_type)

    instant = dt.datetime(2031, 3, 8, 15, 4, 5, 678000)
    return [full(1, {
        "Row": [1, 2],
        "text": pair('R&D <"東京">\n\0', pa.string()),
        "large": pair("large", pa.large_string()),
        "view": pair("longer than twelve bytes", pa.string_view()),
        "dictionary": pair("fx", pa.string()).dictionary_encode(),
        "vectors": pa.DictionaryArray.from_arrays(pair(0, pa.int8()), pa.array([["a"]], pa.list_(pa.string_view()))),
        "int8": pair(-128, pa.int8()),
        "uint32": pair(2**32 - 1, pa.uint32()),
        "int64": pair(-2**63, pa.int64()),
        "uint64": pair(2**64 - 1, pa.uint64()),
        "float16": pair(1.5, pa.float32()).cast(pa.float16()),
        "float32": pair(0.1, pa.float32()),
        "floats": pair([0.1, 1e21, 1e-7, float("nan"), float("inf"), float("-inf"), None], pa.list_(pa.float64())),
        "decimal32": pair(Decimal("-0.05"), pa.decimal32(5, 2)),
        "decimal64": pair(Decimal("12E2"), pa.decimal64(5, -2)),
        "decimals": pair([Decimal("-1.10"), Decimal("123456789012345678901234567890123456.78")], pa.large_list(pa.decimal128(38, 2))),
        "decimal256": pair(Decimal("0." + "9" * 60), pa.decimal256(70, 60)),
        "bool": pair(True, pa.bool_()),
        "date32": pair(dt.date(1969, 12, 31), pa.date32()),
        "date64": pair(instant.date(), pa.date64()),
        "time": pair(instant.time(), pa.time64("us")),
        "local": pair(instant.replace(microsecond=0), pa.timestamp("s")),
        "zoned": pair(instant.replace(tzinfo=dt.timezone.utc), pa.timestamp("ms", "Asia/Tokyo")),
        "matrix": pair([[1, 2], [3, 4]], pa.list_(pa.list_(pa.int32(), 2))),
        "nothing": pa.nulls(2),
    }), delta(2, {"Row": [2], "floats": cells(pa.list_(pa.float64()), [])})]


def keys():
    """Members that look alike, in a dictionary that grows and then in plain strings."""
    def batch(indices, dictionary, amount):
        desk = pa.DictionaryArray.from_arrays(pa.array(indices, pa.int8()), dictionary)
        return pa.record_batch({"Desk": desk, "Year": [2031] * len(amount), "Amount": amount})

    table = pa.Table.from_batches([batch([None, 0], [""], [1.0, 2.0]), batch([1], ["", "null"], [3.0])])
    return [full(1, table, emit_dictionary_deltas=True),
            delta(2, {"Year": [2031, 2031], "Desk": [None, "null"], "Amount": amounts(REMOVED, 4.0)})]


def old_server():
    """Before deltas there was neither fullRefresh nor tablesInUpdate."""
    return [stream(pa.table({"Currency": currencies, "Amount": values}), {"epochId": epoch})
            for epoch, currencies, values in [(1, ["USD", "EUR"], [1.0, 2.0]), (2, ["USD", "CHF"], [1.0, 3.0])]]


def failing():
    return [
        full(1, {"Currency": ["USD"], "Amount": [1.0], "Count": [1]}),
        delta(2, {"Currency": ["USD"], "Amount": amounts(666.0)}, tables=2),
        failure("FailureEvent[streamId=p1, queryId=q1, id=1, type=QueryExecutionException, message=Query timeout exceeded, "
                "cause=FailureEvent[streamId=p1, queryId=q1, id=2, type=TimeoutException, message=after 30 s, cause=null]]"),
        full(2, {"Currency": ["USD"], "Count": [666]}, tables=2),
        delta(3, {"Currency": ["USD"], "Count": counts(2)}),
    ]


def nested(depth):
    value_type = pa.int8()
    for _ in range(depth):
        value_type = pa.list_(value_type)
    return pa.nulls(1, value_type)


def repeated(text, rows):
    return pa.DictionaryArray.from_arrays(pa.repeat(pa.scalar(0, pa.int8()), rows), [text])


STREAMS = {
    "history": history(),
    "history-lz4": history(compression="lz4"),
    "history-zstd": history(compression="zstd"),
    "types": types(),
    "keys": keys(),
    "old-server": old_server(),
    "failure": failing(),
    # Each of these is small, valid Arrow, and must be refused.
    "refused-version": [stream(pa.table({"Amount": [1.0]}), {"epochId": 1, "version": "2.0"})],
    "refused-type": [full(1, {"Amount": [b"\xff"]})],
    "refused-depth": [full(1, {"Amount": nested(40)})],
    "refused-rows": [full(1, {"Amount": pa.Array.from_buffers(pa.null(), 2**30, [None])})],
    "refused-list": [full(1, {"Amount": pa.ListArray.from_arrays([0, 2**26], pa.nulls(2**26))})],
    "refused-compressed": [full(1, {f"m{i}": pa.repeat(0.0, 9_000_000) for i in range(4)}, compression="zstd")],
    "refused-dictionary": [full(1, {"Amount": repeated("x" * 2**20, 100_000)}, compression="zstd")],
}

for name, messages in STREAMS.items():
    Path(__file__).with_name(name + ".arrows").write_bytes(b"".join(messages))
