"""LibreOffice, which turns Office files into PDF for their page images."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from markitai.context import Context
from markitai.errors import MarkitaiError
from markitai.source import Source

FORMATS = ("docx", "doc", "odt", "rtf", "pptx", "ppt", "odp", "xlsx", "xls", "xlsb", "ods")

_SETTINGS = (
    ("Common/Security/Scripting", "DisableMacrosExecution", "true"),
    ("Common/Security/Scripting", "MacroSecurityLevel", "3"),
    ("Common/Security/Scripting", "DisableActiveContent", "true"),
    ("Common/Security/Scripting", "BlockUntrustedRefererLinks", "true"),  # linked pictures
    ("Writer/Content/Update", "Link", "2"),  # never; Calc numbers the choices otherwise
    ("Calc/Content/Update", "Link", "1"),
    ("Common/Filter/PDF/Export", "ExportHiddenSlides", "true"),  # so that page n is slide n
)


def find_libreoffice() -> Path | None:
    usual = [
        "/Applications/LibreOffice.app/Contents/MacOS/soffice",
        os.path.expanduser("~/Applications/LibreOffice.app/Contents/MacOS/soffice"),
        os.path.expandvars(r"%ProgramFiles%\LibreOffice\program\soffice.com"),
        os.path.expandvars(r"%ProgramFiles(x86)%\LibreOffice\program\soffice.com"),
    ]
    found = next(filter(None, map(shutil.which, ["soffice", "libreoffice", *usual])), None)
    return Path(found) if found else None


def install_command() -> str:
    if sys.platform == "darwin":
        return "brew install --cask libreoffice"
    if sys.platform == "win32":
        return "winget install TheDocumentFoundation.LibreOffice"
    commands = {
        "dnf": "sudo dnf install libreoffice",
        "pacman": "sudo pacman -S libreoffice-still",
        "zypper": "sudo zypper install libreoffice",
        "apk": "sudo apk add libreoffice",
    }
    found = (command for manager, command in commands.items() if shutil.which(manager))
    return next(found, "sudo apt-get install libreoffice")


def to_pdf(source: Source, context: Context) -> Path:
    """A PDF in the scratch folder. Each run has its own profile, so runs never meet."""
    program = find_libreoffice()
    if not program:
        raise MarkitaiError(
            "MISSING_COMPONENT",
            "Page images of Office files need LibreOffice, which is not installed.",
            f"Install it with `{install_command()}`.",
        )
    folder = Path(tempfile.mkdtemp(prefix="libreoffice-", dir=context.scratch())).resolve()
    _write_profile(folder / "profile")
    # A copy, so that no lock file appears beside the original and relative links lead nowhere.
    copy = folder / f"document.{source.format}"
    with source.open() as original, copy.open("wb") as stream:
        shutil.copyfileobj(original, stream)
    command = [
        str(program),
        f"-env:UserInstallation={(folder / 'profile').as_uri()}",
        f"--pidfile={folder / 'pid'}",
        *("--headless", "--norestore", "--nolockcheck", "--convert-to", "pdf"),
        *("--outdir", str(folder), str(copy)),
    ]
    _run(command, folder, context)
    if not (pdf := copy.with_suffix(".pdf")).is_file():
        raise MarkitaiError(
            "CONVERSION_FAILED",
            f"LibreOffice could not draw the pages of {source.name}.",
            "Check that its Writer, Calc and Impress are all installed.",
        )
    return pdf


def _write_profile(profile: Path) -> None:
    items = "".join(
        f'<item oor:path="/org.openoffice.Office.{path}">'
        f'<prop oor:name="{name}" oor:op="fuse"><value>{value}</value></prop></item>'
        for path, name, value in _SETTINGS
    )
    (profile / "user").mkdir(parents=True)
    (profile / "user" / "registrymodifications.xcu").write_text(
        f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>'
    )


def _run(command: list[str], folder: Path, context: Context) -> None:
    """It stays in our process group, so that cancelling the worker ends it too."""
    seconds = context.options.limits.worker_stall_seconds
    deadline = time.monotonic() + seconds
    quiet = subprocess.DEVNULL
    environment = os.environ | {"TMPDIR": str(folder)}
    process = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, env=environment)
    try:
        while time.monotonic() < deadline:
            with suppress(subprocess.TimeoutExpired):
                process.wait(min(0.5, seconds))
                return
            context.tick()
        raise MarkitaiError(
            "TIMEOUT",
            f"LibreOffice did not finish in {seconds:g} seconds.",
            "Raise limits.worker_stall_seconds in the configuration.",
        )
    finally:
        if process.poll() is None:
            process.terminate()
            with suppress(OSError, ValueError):  # what we started is only a launcher
                pid = int((folder / "pid").read_text())
                os.kill(pid, getattr(signal, "SIGKILL", signal.SIGTERM))
            process.kill()
            process.wait()
