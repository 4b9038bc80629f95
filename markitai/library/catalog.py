"""Find out what a store has already. All of this blocks."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from markitai import history
from markitai.library import intake
from markitai.library.intake import Name
from markitai.library.store import Held, Store
from markitai.options import Options
from markitai.source import is_url


class Listed(NamedTuple):
    held: Held
    stamp: str
    added: float


def variant_for(source: str, options: Options) -> str:
    if intake.is_markdown(source) and not is_url(source):
        return options.encoding or ""
    return history.variant_of(options)


def stamp_now(path: str | Path) -> str | None:
    with suppress(OSError, ValueError):
        return history.stamp_of(os.stat(path))
    return None


def unchanged(stores: Iterable[Store], paths: Sequence[str], options: Options) -> dict[str, Held]:
    """Those of the files that are stored as they are now, for these options."""
    converted, as_is = variant_for("", options), variant_for(".md", options)
    query = "SELECT stamp, digest FROM names WHERE source = ? AND variant = ? AND scope = ?"
    scope = history.scope_of(options)
    found = {}
    for store in stores:
        with store.reading() as database:
            for path in paths:
                variant = as_is if intake.is_markdown(path) else converted
                row = database.execute(query, [os.fsencode(path), variant, scope]).fetchone()
                if row and row[0] == stamp_now(path):
                    found[path] = Held(store, row[1])
    return found


def by_content(stores: Iterable[Store], name: Name) -> Held | None:
    """A document with this name's key, which from now on is known by the name too."""
    for store in stores:
        with store.reading() as database:
            row = database.execute("SELECT digest FROM names WHERE key = ?", [name.key]).fetchone()
        if row:
            with store.writing() as database:
                intake.remember(database, name, row[0])
            return Held(store, row[0])
    return None


def earlier_output(name: Name, fingerprint: str, options: Options) -> Path | None:
    """A Markdown file that an earlier conversion made of the same content."""
    for entry in history.latest(options, name.source):
        alike = (entry.get("variant"), entry.get("fingerprint")) == (name.variant, fingerprint)
        if alike and (path := intake.intact_output(entry)):
            return path
    return None


def everything(stores: Iterable[Store], options: Options) -> Mapping[str, Listed]:
    """The latest conversion of each source that these options' user may know of."""
    scope = history.scope_of(options)
    query = "SELECT source, digest, stamp, added FROM names WHERE ? IN ('', scope)"
    listed: dict[str, Listed] = {}
    for store in stores:
        with store.reading() as database:
            for source, digest, stamp, added in database.execute(query, [scope]):
                name = os.fsdecode(source)
                if name not in listed or listed[name].added < added:
                    listed[name] = Listed(Held(store, digest), stamp, added)
    return listed
