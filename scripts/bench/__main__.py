import argparse
import compileall
import sys
from pathlib import Path

from bench import corpus, floors, soak
from bench.scenarios import SCENARIOS
from bench.systems import folder, install_peers, programs

parser = argparse.ArgumentParser(
    "scripts/benchmark",
    description="Measure markitai and its peers in one run, each with empty caches. Needs Linux.",
)
add = parser.add_argument
add("path", nargs="?", type=Path, help="a corpus; for the three modes below, the folder of corpora")
add("--scenarios", nargs="*", choices=SCENARIOS, help="speed and memory on generated inputs")
add("--floors", action="store_true", help="fail if a quality score is below its recorded floor")
add("--soak", type=float, metavar="MINUTES", help="mixed load with faults; fail on any leak")
add("--judges", type=Path, help="default: judge/ beside the folder of corpora")
add("--only", nargs="+", default=(), metavar="GLOB", help="time only these inputs")
add("--every", type=int, default=1, metavar="N", help="time only every Nth input")
add("--with", dest="switches", nargs="+", default=(), choices=("ocr", "accurate"))
add("--repeats", type=int, default=3)
add("--install-peers", action="store_true", help="into .peers, or the folder in MARKITAI_PEERS")
flags = parser.parse_args()

if flags.install_peers:
    install_peers()
elif not flags.path:
    parser.error("name a corpus")
if not flags.path:
    sys.exit()
compileall.compile_dir(Path(__file__).parents[2] / "markitai", quiet=1)  # as any install has it
path = flags.path.resolve()
if flags.floors:
    sys.exit(floors.check(path, flags.judges or path.parent / "judge"))
if flags.soak:
    sys.exit(soak.run(path, flags.soak))
if len(programs()) == 1:
    print("No peers are installed; --install-peers adds them.", file=sys.stderr)
if flags.scenarios is None:
    corpus.compare(
        path,
        flags.judges or path.parents[1] / "judge",
        patterns=flags.only,
        every=flags.every,
        switches=flags.switches,
        repeats=flags.repeats,
    )
else:
    print("| What | System | Figure |\n|---|---|---|")
    for name in flags.scenarios or SCENARIOS:
        with folder() as work:
            for row in SCENARIOS[name](work, path):
                print(f"| {' | '.join(row)} |", flush=True)
