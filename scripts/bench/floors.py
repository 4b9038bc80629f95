"""Quality must not fall. Raise a floor when a score rises."""

import subprocess
import sys
from pathlib import Path

from bench.corpus import judge, over_cli, stage
from bench.systems import folder, programs

FLOORS = {
    ("cases", ()): {"score": 1.0},
    ("pdf", ()): {"plain": 0.928, "table_f1": 0.98},
    ("pdf", ("accurate",)): {"table_f1": 0.98},
    ("office", ()): {"score": 99},
    ("scans", ("ocr",)): {"score": 0.98},
    ("web", ()): {"score": 0.889},
}


def convert(corpus, work, switches):
    if corpus.name == "web":  # the shipped scorer has seen these pages, so others are trained
        trainer = Path(__file__).parents[1] / "train_web_scorer.py"
        command = [sys.executable, trainer, corpus, "--cross-validate", work / "out"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    else:
        inputs = stage(corpus, work / "inputs")
        over_cli(programs()["markitai"], inputs, work / "out", work, switches)


def check(corpora, judges):
    fallen = False
    for (name, switches), floors in FLOORS.items():
        with folder() as work:
            convert(corpora / name, work, switches)
            scores = judge(corpora / name, work / "out", judges)
        for metric, floor in floors.items():
            verdict = "ok" if scores[metric] >= floor else "TOO LOW"
            print(name, *switches, f"{metric}: {scores[metric]} (floor {floor})", verdict)
            fallen |= scores[metric] < floor
    return int(fallen)
