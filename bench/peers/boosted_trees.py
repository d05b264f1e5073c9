"""The accuracy peer: LightGBM on running summaries of PhysioNet 2012 stays. Prints each task's figures as JSON.

usage: boosted_trees.py TRAIN_SET [TRAIN_SET ...] TEST_SET
Each SET is a folder such as set-a, with its Outcomes-a.txt beside it.
"""

import csv
import json
import sys
from pathlib import Path

import lightgbm
import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

Event = tuple[float, str, float]  # hours since admission, type, value
Stay = tuple[str, list[Event], int]  # record id, events in time order, died in hospital

LOW, HIGH, LEAD_HOURS = 3.5, 5.0, 1.0
TREES = dict(learning_rate=0.02, n_estimators=700, num_leaves=15, min_child_samples=40,
             colsample_bytree=0.2, subsample=0.8, subsample_freq=1, reg_lambda=10, verbose=-1, n_jobs=1)


def read_set(folder: Path) -> list[Stay]:
    stays = []
    with open(folder.parent / f"Outcomes-{folder.name[-1]}.txt") as outcomes:
        for outcome in csv.DictReader(outcomes):
            events = []
            for line in (folder / f"{outcome['RecordID']}.txt").read_text().splitlines()[1:]:
                clock, kind, text = line.split(",")
                if kind in ("", "RecordID") or float(text) < 0:
                    continue
                hours, minutes = clock.split(":")
                if kind in ("ICUType", "Gender"):
                    kind, text = f"{kind}={int(float(text))}", "1"
                events.append((int(hours) + int(minutes) / 60, kind, float(text)))
            stays.append((outcome["RecordID"], sorted(events), int(outcome["In-hospital_death"])))
    return stays


def summarise(events: list[Event], until: float, kinds: list[str]) -> np.ndarray:
    """Nine figures a type, as known at the last event at or before `until`."""
    series: dict[str, list[tuple[float, float]]] = {}
    now = 0.0
    for hour, kind, value in events:
        if hour > until + 1e-6:
            break
        series.setdefault(kind, []).append((hour, value))
        now = hour
    rows = np.full((len(kinds), 9), np.nan)
    rows[:, 5] = 0
    for row, kind in zip(rows, kinds):
        if kind in series:
            hours, values = np.array(series[kind]).T
            step = values[-1] - values[-2] if len(values) > 1 else np.nan
            recent = np.average(values, weights=np.exp((hours - now) / 8))
            row[:] = (values[-1], values[0], values.min(), values.max(), values.mean(),
                      len(values), now - hours[-1], step, recent)
    return np.append(rows.ravel(), now)


def figures(train_x: np.ndarray, train_y: np.ndarray, test_x: np.ndarray, test_y: np.ndarray) -> dict:
    risk = lightgbm.LGBMClassifier(**TREES).fit(train_x, train_y).predict_proba(test_x)[:, 1]
    return {"auroc": roc_auc_score(test_y, risk), "ap": average_precision_score(test_y, risk), "cases": len(risk)}


def potassium_draws(stays: list[Stay], kinds: list[str]) -> tuple[np.ndarray, np.ndarray]:
    draws = [(events, hour, value) for _, events, _ in stays
             for hour, kind, value in events if kind == "K" and hour >= 2]
    return (np.array([summarise(events, hour - LEAD_HOURS, kinds) for events, hour, _ in draws]),
            np.array([value for _, _, value in draws]))


def main() -> None:
    train = [stay for folder in sys.argv[1:-1] for stay in read_set(Path(folder))]
    test = read_set(Path(sys.argv[-1]))
    kinds = sorted({kind for _, events, _ in train for _, kind, _ in events})

    tasks = {}
    train_died, test_died = (np.array([s[2] for s in part]) for part in (train, test))
    for hour in (48, 24, 12):
        train_x, test_x = (np.array([summarise(s[1], hour, kinds) for s in part]) for part in (train, test))
        tasks[f"mortality-{hour}h"] = figures(train_x, train_died, test_x, test_died)

    (train_x, train_k), (test_x, test_k) = potassium_draws(train, kinds), potassium_draws(test, kinds)
    tasks["potassium-low"] = figures(train_x, train_k < LOW, test_x, test_k < LOW)
    tasks["potassium-high"] = figures(train_x, train_k > HIGH, test_x, test_k > HIGH)
    print(json.dumps(tasks))


if __name__ == "__main__":
    main()
