"""Quality, time and memory on a corpus: a folder with inputs/, and truth/ if it has a judge."""

import gzip
import json
import shutil
import subprocess
import sys
import time
from statistics import median

from bench.systems import Measure, Server, folder, library_peer, programs, run

PEER_OF = {
    "pdf": "liteparse",
    "pdf-long": "liteparse",
    "office": "anydoc",
    "web": "trafilatura",
    "scans": "rapidocr",
}


def stage(corpus, destination, patterns=(), every=1):
    """Copy the inputs that match, unpacking compressed pages."""
    destination.mkdir()
    paths = sorted((corpus / "inputs").iterdir())
    for path in [p for p in paths if not patterns or any(map(p.match, patterns))][::every]:
        if path.name.endswith(".html.gz"):
            (destination / path.stem).write_bytes(gzip.decompress(path.read_bytes()))
        else:
            shutil.copyfile(path, destination / path.name)
    return destination


def judge(corpus, outputs, judges):
    script = judges / f"{corpus.name}.py"
    if not script.exists():
        return {}
    done = subprocess.run(
        [sys.executable, script, corpus, outputs], capture_output=True, check=True
    )
    scores = json.loads(done.stdout.splitlines()[-1])
    return {name: value for name, value in scores.items() if isinstance(value, float)}


def over_cli(program, inputs, outputs, home, switches):
    return run([*program, inputs, "-o", outputs, "-q", *(f"--{name}" for name in switches)], home)


def over_mcp(program, inputs, outputs, home, switches):
    """One call at a time to a server that has been running for two seconds."""
    with Server([*program, "mcp"], home) as server:
        time.sleep(2)
        calls = []
        for path in sorted(inputs.iterdir()):
            started = time.perf_counter()
            options = dict.fromkeys(switches, True)
            server.call("convert_document", path=path, output_dir=outputs, **options)
            calls.append(time.perf_counter() - started)
        return Measure(sum(calls), server.peak_mb()), median(calls)


def compare(corpus, judges, *, patterns, every, switches, repeats):
    switches = [*switches, *["ocr"] * (corpus.name == "scans")]
    runners = {}
    for name, program in programs().items():
        if name == "markitai" or not switches:  # the reference's OCR needs a download
            runners[f"{name}, CLI"] = lambda *at, p=program: (over_cli(p, *at, switches), None)
            runners[f"{name}, MCP"] = lambda *at, p=program: over_mcp(p, *at, switches)
    if (peer := PEER_OF.get(corpus.name)) and (command := library_peer(peer)):
        runners[peer] = lambda inputs, outputs, home: (run([*command, inputs, outputs], home), None)
    measures, scores = {name: [] for name in runners}, {}
    with folder() as staging:
        inputs = stage(corpus, staging / "inputs", patterns, every)
        print(f"\n{corpus.name}: {len(list(inputs.iterdir()))} files, median of {repeats} runs\n")
        for _ in range(repeats):  # in turns, so that a slow spell of the machine hits all alike
            for name, runner in runners.items():
                with folder() as home:
                    measures[name].append(runner(inputs, home / "out", home))
                    if name not in scores:
                        whole = not patterns and every == 1
                        scores[name] = judge(corpus, home / "out", judges) if whole else {}
    if corpus.name == "web":  # our scorer has seen these pages
        scores |= {name: {} for name in scores if name.startswith("markitai")}
        print("Our quality here comes from scripts/train_web_scorer.py, cross-validated.\n")
    print("| System | Seconds | Median call, ms | Peak MB | Quality |\n|---|---|---|---|---|")
    for name, runs in measures.items():
        seconds = median(measure.seconds for measure, _ in runs)
        peak = max(measure.peak_mb for measure, _ in runs)
        call = f"{1000 * median(each for _, each in runs):.1f}" if runs[0][1] else ""
        quality = ", ".join(f"{metric} {value:g}" for metric, value in scores[name].items())
        print(f"| {name} | {seconds:.2f} | {call} | {peak:.0f} | {quality} |")
