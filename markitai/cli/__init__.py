import sys
from pathlib import Path


def main() -> None:
    import argparse
    import json

    from markitai import conversion
    from markitai.config import load_options
    from markitai.errors import MarkitaiError
    from markitai.source import Source

    p = argparse.ArgumentParser()
    p.add_argument("inputs", nargs="+")
    p.add_argument("-o")
    p.add_argument("--config-json")
    p.add_argument("-q", action="store_true")
    for n in "ocr screenshot accurate whole-page page-markers pure text-only".split():
        p.add_argument("--" + n, action="store_true", default=None)
    for n in "pages password encoding profile ocr-lang".split():
        p.add_argument("--" + n)
    p.add_argument("--sheets", action="append")
    p.add_argument("-f", "--format")
    a = vars(p.parse_args())
    inputs, out, cj = a.pop("inputs"), a.pop("o"), a.pop("config_json")
    a.pop("q")
    options = load_options(None, json.loads(cj) if cj else None, a, "cli").options
    code = 0
    for i in map(Path, inputs):
        for f in sorted(i.iterdir()) if i.is_dir() else [i]:
            try:
                r = conversion.convert(
                    conversion.Job(
                        Source(f.name, f.absolute()), options, Path(out).absolute() if out else None
                    )
                )
                if not out:
                    print(json.dumps(r.data) if r.data else r.markdown, end="")
                for w in r.warnings:
                    print(f"warning: {f.name}: {w}", file=sys.stderr)
            except MarkitaiError as e:
                print(f"error: {f.name}: {e.code} {e}", file=sys.stderr)
                code = 1
    sys.exit(code)
