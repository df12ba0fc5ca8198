"""The command's JSON as tidy tables."""

import html
import io
import re

import pandas as pd


def _snake(name):
    return re.sub(r"[A-Z]", lambda capital: "_" + capital[0].lower(), name)


def _flat(record, prefix=""):
    """`{"gain": {"ciLower": 1}}` as `{"gain_ci_lower": 1}`. Lists have no place in a row."""
    row = {}
    for key, value in record.items():
        if isinstance(value, dict):
            row.update(_flat(value, f"{prefix}{_snake(key)}_"))
        elif not isinstance(value, list):
            row[prefix + _snake(key)] = value
    return row


def _table(records):
    return pd.DataFrame([_flat(record) for record in records])


def _bounds(part):
    """Each row of bounds, with current practice's value and its policy's verdict."""
    verdicts = {own["policy"]: own for own in part["verdicts"]}
    kept = ("verdict", "tippingGamma", "tippingGammaCi")
    return [
        {**row, "logged": part["logged"], **{key: value for key, value in verdicts[row["policy"]].items() if key in kept}}
        for row in part["bounds"]
    ]


def _parts(parts):
    labels = ("by", "level", "episodes", "horizon")
    return _table({**{key: part[key] for key in labels if key in part}, **row} for part in parts for row in _bounds(part))


def _framed(page):
    """A frame keeps the report's styles and the notebook's apart."""
    style = "width: 100%; height: 48em; border: 0; background: white"
    return page and f'<iframe title="Report" sandbox style="{style}" srcdoc="{html.escape(page)}"></iframe>'


class Evaluation:
    """What `evaluate` returns. A notebook shows it as the report.

    verdict: "better", "worse" or "undecided", for the first policy.
    verdicts, bounds, groups, curve, benchmarks, findings, details: data frames, empty or None unless asked for.
    warnings: a list of texts. description: how the data were read. report: the page, as HTML. raw: the whole JSON.
    """

    def __init__(self, raw, report, details):
        findings = raw["diagnostics"]["findings"]
        self.raw = raw
        self.report = report
        self.description = raw["data"]["description"]
        self.verdict = raw["verdicts"][0]["verdict"]
        self.verdicts = _table({key: own[key] for key in own if key not in ("surface", "overHorizon")} for own in raw["verdicts"])
        self.bounds = _table(_bounds(raw))
        self.groups = _parts(raw.get("groups", []))
        self.curve = _parts(raw.get("curve", []))
        self.benchmarks = _table({**own, **row} for own in raw["benchmarks"] for row in own["atYardstick"])
        self.findings = _table(findings)
        self.details = None if details is None else details.rename(columns=_snake)
        self.warnings = [f"{own['text']} {own['remedy']}".removesuffix(" None needed.") for own in findings if own["warning"]]

    def __repr__(self):
        return "\n\n".join([self.description, *self.verdicts["sentence"], *(f"Warning: {text}" for text in self.warnings)])

    def _repr_html_(self):
        return _framed(self.report)


class Improvement:
    """What `improve` returns. A notebook shows it as the report.

    policy: a rule, or a data frame of states and actions, which `evaluate` takes. Unless certified, it is current practice.
    certified: whether the gain survived on the held-out episodes.
    evaluation: an `Evaluation` of the candidate on those episodes. raw: the whole JSON.
    """

    def __init__(self, raw, report, details):
        text = raw["policy"].strip()
        self.raw = raw
        self.certified = raw["certified"]
        self.policy = pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False) if "\n" in text else text
        self.evaluation = Evaluation(raw, report, details)

    def __repr__(self):
        return f"{'Certified' if self.certified else 'No gain is certified'}:\n{self.policy}\n\n{self.evaluation!r}"

    def _repr_html_(self):
        return self.evaluation._repr_html_()
