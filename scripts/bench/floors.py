"""Quality must not fall. Raise a floor when a score rises."""

from bench.corpus import judge, over_cli, stage
from bench.systems import folder, programs

FLOORS = {
    ("cases", ()): {"score": 1.0},
    ("pdf", ()): {"plain": 0.88},
    ("office", ()): {"score": 97},
    ("scans", ("ocr",)): {"score": 0.98},
}


def check(corpora, judges):
    fallen = False
    for (name, switches), floors in FLOORS.items():
        with folder() as work:
            inputs = stage(corpora / name, work / "inputs")
            over_cli(programs()["markitai"], inputs, work / "out", work, switches)
            scores = judge(corpora / name, work / "out", judges)
        for metric, floor in floors.items():
            verdict = "ok" if scores[metric] >= floor else "TOO LOW"
            print(name, *switches, f"{metric}: {scores[metric]} (floor {floor})", verdict)
            fallen |= scores[metric] < floor
    return int(fallen)
