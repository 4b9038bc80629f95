"""Find the files to convert in a folder, and account for the others."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from markitai.errors import MarkitaiError, Notice
from markitai.options import Options
from markitai.source import is_secret_file
from markitai.sources.detect import EXTENSIONS, SOURCE_CODE

_TOOL_FOLDERS = {"node_modules", "__pycache__", "site-packages", "__MACOSX"}
_OUTPUT_NAME = re.compile(r"(\.md|\.jsonl?|\bassets/[0-9a-f]{24}\.\w+)$")
_EXAMPLES = 5
_REASONS = {
    "unsupported": ("of a type that is not converted", ""),
    "source_code": ("source code", "Ask for it with a glob."),
    "hidden": ("hidden, temporary or tool files and folders", ""),
    "secret": ("files that hold keys", ""),
    "not_matched": ("not matched by the globs", ""),
    "too_deep": ("folders below the depth limit", "Raise batch.scan_max_depth."),
    "link": ("links that lead out of the folder", "Set output.allow_symlinks to follow them."),
    "link_repeats": ("links to folders that are walked anyway", ""),
    "unreadable": ("unreadable folders, broken links or special files", ""),
    "output": ("the output of conversions", ""),
}


class Walk:
    """Iterate for the files, in a stable order. Afterwards `skipped` counts the rest by reason."""

    def __init__(self, options: Options, globs: Sequence[str] = (), output: Path | None = None):
        self.skipped: Counter[str] = Counter()
        self._examples: dict[str, list[str]] = {}
        self._options = options
        self._output = output and os.path.realpath(output)
        self._wanted = [compile_glob(glob) for glob in globs if not glob.startswith("!")]
        self._unwanted = [compile_glob(glob[1:]) for glob in globs if glob.startswith("!")]
        self._found = 0

    def files(self, root: Path) -> Iterator[tuple[Path, str]]:
        """Each file with its path below the root, written with slashes."""
        real_root = os.path.realpath(root)
        most = self._options.batch.scan_max_files
        for found in self._below(root, "", real_root, {real_root}):
            self._found += 1
            if most and self._found > most:
                raise MarkitaiError(
                    "LIMIT_EXCEEDED",
                    f"{root} has more than {most:,} files to convert (batch.scan_max_files).",
                    "Narrow it with `glob: ...`, or raise batch.scan_max_files (0 is no limit).",
                )
            yield found

    def notices(self) -> list[Notice]:
        notices = []
        for reason, count in self.skipped.items():
            what, hint = _REASONS[reason]
            examples = (*self._examples[reason], *["…"] * (count > _EXAMPLES))
            notices.append(
                Notice(f"skipped_{reason}", f"Skipped {count:,}: {what}", examples, hint)
            )
        return notices

    def _below(
        self, folder: Path, prefix: str, real_root: str, followed: set[str]
    ) -> Iterator[tuple[Path, str]]:
        try:
            with os.scandir(folder) as listing:
                # Names alone, as a folder may have hundreds of thousands.
                names, unusual = [], set()
                for entry in listing:
                    names.append(entry.name)
                    if not entry.is_file(follow_symlinks=False):
                        unusual.add(entry.name)
        except OSError:
            self._skip("unreadable", prefix or str(folder))
            return
        names.sort()
        for name in names:
            path, relative = folder / name, prefix + name
            if name not in unusual:
                reason = self._against_file(path, relative)
            elif name.startswith(".") or name in _TOOL_FOLDERS or _is_environment(path):
                reason = "hidden"
            else:
                target = os.path.realpath(path)
                reason = self._against_target(path, target, real_root, followed)
                if not reason and os.path.isdir(target):
                    if target == self._output:
                        reason = "output"
                    elif prefix.count("/") >= self._options.batch.scan_max_depth:
                        reason = "too_deep"
                    else:
                        yield from self._below(path, f"{relative}/", real_root, followed)
                        continue
                reason = reason or self._against_file(path, relative)
            if reason:
                self._skip(reason, relative)
            else:
                yield path, relative

    def _against_target(self, path: Path, target: str, root: str, followed: set[str]) -> str | None:
        is_folder = os.path.isdir(target)
        if not is_folder and not os.path.isfile(target):
            return "unreadable"
        # A junction on Windows leads elsewhere without being a link.
        if os.path.islink(path) or os.path.dirname(target) != os.path.realpath(path.parent):
            inside = Path(target).is_relative_to(root)
            roots = [Path(root).expanduser().resolve() for root in self._options.security.roots]
            allowed = not roots or any(map(Path(target).is_relative_to, roots))
            if not inside and not (self._options.output.allow_symlinks and allowed):
                return "link"
            if is_folder:
                if inside or target in followed or Path(root).is_relative_to(target):
                    return "link_repeats"
                followed.add(target)
        return None

    def _against_file(self, path: Path, relative: str) -> str | None:
        name = path.name
        extension = name.rpartition(".")[2].lower() if "." in name else ""
        if is_secret_file(name) or (name == "config.json" and path.parent == self._options.home):
            return "secret"
        if name.startswith((".", "~$")) or name in ("Thumbs.db", "desktop.ini"):
            return "hidden"
        if self._unwanted and any(glob.fullmatch(relative) for glob in self._unwanted):
            return "not_matched"
        if self._wanted and not any(glob.fullmatch(relative) for glob in self._wanted):
            return "not_matched"
        if self._output and _OUTPUT_NAME.search(relative) and self._is_output(path):
            return "output"
        if extension in EXTENSIONS:
            return None
        if extension in SOURCE_CODE:
            return None if self._wanted else "source_code"
        return "unsupported"

    def _is_output(self, path: Path) -> bool:
        """When output goes beside the input, report.pdf.md is ours, not a document."""
        if not Path(os.path.realpath(path)).is_relative_to(self._output or ""):
            return False
        if path.name == "index.md":
            return is_okf_index(path)
        if path.name == "markitai.index.json" or path.suffix not in (".md", ".json", ".jsonl"):
            return True
        source = re.sub(r"(\.v\d+)?(\.llm)?(\.v\d+)?\.(md|json|chunks\.jsonl)$", "", path.name)
        return "." in source and source != path.name and path.with_name(source).is_file()

    def _skip(self, reason: str, relative: str) -> None:
        self.skipped[reason] += 1
        examples = self._examples.setdefault(reason, [])
        if len(examples) < _EXAMPLES:
            examples.append(relative)


def is_okf_index(path: Path) -> bool:
    """Whether an index.md is a list of outputs rather than someone's own page."""
    with suppress(OSError), path.open("rb") as stream:
        return b"okf_version" in stream.read(200)
    return False


def _is_environment(path: Path) -> bool:
    return os.path.exists(path / "pyvenv.cfg") or os.path.exists(path / "conda-meta")


def compile_glob(glob: str) -> re.Pattern[str]:
    """As in .gitignore, a glob with no slash matches at any depth, and a folder all below it."""
    glob = glob.removeprefix("./").rstrip("/")
    pattern = "" if "/" in glob else "(?:.*/)?"
    meaning = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    for token in re.findall(r"\*\*/|\*\*|\[!?[^\]]+\]|\{[^{}]*\}|.", glob.lstrip("/"), re.DOTALL):
        if token[0] == "[" and len(token) > 1:
            members = re.sub(r"[\\\[^]", r"\\\g<0>", token[1:-1])
            pattern += f"[^{members[1:]}]" if members[0] == "!" and members[1:] else f"[{members}]"
        elif token[0] == "{" and len(token) > 1:
            pattern += f"(?:{'|'.join(map(re.escape, token[1:-1].split(',')))})"
        else:
            pattern += meaning.get(token) or re.escape(token)
    try:
        return re.compile(f"{pattern}(?:/.*)?", re.IGNORECASE | re.DOTALL)
    except re.error as error:
        message = f'"{glob}" is not a valid glob: {error.msg}.'
        raise MarkitaiError("INVALID_ARGUMENT", message, 'Write one like "**/*.pdf".') from None
