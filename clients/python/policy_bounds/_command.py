"""Turns a call into a command, and brings back what that wrote."""

import csv
import io
import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pandas as pd
from pandas.api.types import is_bool, is_list_like


class InputError(ValueError):
    """A fault in the data or the options. The message names the cause and the remedy."""


def run(command, data, options, report, details):
    program = shutil.which(os.environ.get("POLICY_BOUNDS", "policy-bounds"))
    if program is None:
        raise FileNotFoundError("The policy-bounds command was not found. Put it on the PATH, or its path in POLICY_BOUNDS.")
    is_frame = not (data is None or isinstance(data, (str, os.PathLike)))
    frame = pd.DataFrame(data) if is_frame else None
    text = _csv(frame, options) if is_frame else ""

    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "report.html") if is_bool(report) or report is None else Path(report)
        rows = Path(folder, "details.csv")
        flags = _flags({**options, "report": page if report else None, "details": rows if details else None}, folder)
        log = [] if data is None else ["--", "-" if is_frame else os.fspath(data)]
        done = subprocess.run([program, command, "--json", *flags, *log], input=text.encode(), capture_output=True)
        if done.returncode != 0:
            raise _error(done, frame, text)
        return {
            "raw": json.loads(done.stdout, object_hook=_with_infinities),
            "report": page.read_text("utf-8") if report else None,
            "details": _details(rows, frame, text) if details else None,
        }


def _csv(frame, options):
    """An index with no name is usually a row number, which `*` should not adjust for, so it goes only if asked for."""
    if frame.index.names == [None] and any(isinstance(value, str) and value == "index" for value in options.values()):
        frame = frame.rename_axis("index")
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    flat = frame.reset_index(levels) if levels else frame
    if flat.columns.nlevels > 1:
        flat = flat.set_axis(["_".join(str(part) for part in parts if part != "") for parts in flat.columns], axis=1)
    return flat.to_csv(index=False, lineterminator="\n")


def _flags(options, folder):
    flags = []
    for name, given in options.items():
        flag = "--" + name.replace("_", "-")
        given = given.item() if getattr(given, "ndim", None) == 0 else given
        if isinstance(given, dict):
            raise TypeError(f"{name} takes a value or a list, not a dict.")
        values = given if is_list_like(given) and not isinstance(given, pd.DataFrame) else [given]
        for value in values:
            if isinstance(value, pd.DataFrame):
                path = Path(tempfile.mkdtemp(dir=folder), f"{name}.csv")
                path.write_text(_csv(value, {}), "utf-8")
                value = path
            if is_bool(value):
                flags += [flag] if value else []
            elif value is not None:
                flags.append(f"{flag}={value}")
    return flags


def _positions(text):
    """The position in the frame of the row that starts on each line. A cell may hold line breaks."""
    reader = csv.reader(io.StringIO(text))
    return {reader.line_num + 1: position for position, _ in enumerate(reader)}


def _error(done, frame, text):
    message = re.split(r"^error: ", done.stderr.decode(errors="replace"), maxsplit=1, flags=re.M)[-1].strip()
    if frame is not None and message.startswith("standard input"):
        labels = dict(zip(_positions(text), frame.index))
        message = re.sub(r"\bline (\d+)", lambda line: f"row {labels.get(int(line[1]), '?')}", message)
        message = message.replace("standard input", "the data frame", 1)
    return (InputError if done.returncode == 2 else RuntimeError)(message)


def _with_infinities(record):
    """JSON spells infinity "inf", which a label may be too."""
    labels = {"policy", "baseline", "by", "level", "column", "name", "state", "action", "reward"}
    return {key: float("inf") if value == "inf" and key not in labels else value for key, value in record.items()}


def _details(path, frame, text):
    labels = ["policy", "episode", "state"]
    table = pd.read_csv(path, converters=dict.fromkeys(labels, lambda label: re.sub(r"^'(?='*[=+\-@\t\r])", "", label)))
    if frame is None or "episode" not in table or not table["episode"].str.fullmatch(r"line \d+").all():
        return table
    positions = table.pop("episode").str[len("line ") :].astype(int).map(_positions(text))
    return table.set_axis(frame.index[positions])
