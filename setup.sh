#!/bin/sh
# Install markitai for this user: from the git URL or folder in MARKITAI_SOURCE, else from this
# checkout. MARKITAI_FORCE=1 replaces another program's commands of the same names.
set -eu

version=3.14 # as in .python-version, which a piped script cannot read

is_wanted_python() {
    [ "$("$1" -c 'import sys; print("%d.%d" % sys.version_info[:2])' 2>/dev/null)" = "$version" ]
}

die() {
    echo "setup: $1" >&2
    exit 1
}

# In a function, so that a download cut short runs nothing.
main() {
    prefix="${XDG_DATA_HOME:-$HOME/.local/share}/markitai-py"
    bin="$HOME/.local/bin"

    source=${MARKITAI_SOURCE:-}
    for folder in "$(dirname -- "$0")" .; do
        if [ -z "$source" ] && [ -f "$folder/markitai/pipeline.py" ]; then
            source=$(CDPATH='' cd -- "$folder" && pwd)
        fi
    done
    case $source in
    "") die "run this in a checkout, or set MARKITAI_SOURCE to the repository's git URL." ;;
    git+*) ;;
    *://*) source="git+$source" ;;
    git@*:*) source="git+ssh://${source%%:*}/${source#*:}" ;;
    *) source=$(CDPATH='' cd -- "$source" && pwd) || die "MARKITAI_SOURCE is no URL or folder." ;;
    esac

    python=
    for name in ${PYTHON:+"$PYTHON"} "python$version" python3 python; do
        if [ -z "$python" ] && is_wanted_python "$name"; then
            python=$name
        fi
    done
    [ -n "$python" ] ||
        die "Python $version was not found. Install it (uv python install $version), or name it in PYTHON."

    { [ -x "$prefix/bin/pip" ] && is_wanted_python "$prefix/bin/python"; } || "$python" -m venv --clear "$prefix" ||
        die "could not make a virtual environment. On Debian or Ubuntu, install python3-venv."
    echo "Installing into $prefix; the first time takes a few minutes."
    install() { "$prefix/bin/python" -m pip install --quiet --disable-pip-version-check --compile "$@" </dev/null; }
    install "$source"
    install --force-reinstall --no-deps "$source" # pip keeps an older commit of the same version

    mkdir -p "$bin"
    server="$prefix/bin/markitai-mcp"
    for name in markitai mkai markitai-mcp; do
        link="$bin/$name"
        if [ -e "$link" ] && [ "$(readlink "$link")" != "$prefix/bin/$name" ] && [ "${MARKITAI_FORCE:-}" != 1 ]; then
            echo "Kept $link, which is another program's (MARKITAI_FORCE=1 replaces it). Ours is $prefix/bin/$name"
        else
            ln -sf "$prefix/bin/$name" "$link"
            [ "$name" != markitai-mcp ] || server=$link
        fi
    done
    [ "$(command -v markitai)" = "$bin/markitai" ] || echo "To run it by name, put $bin first on your PATH."

    printf '\nThe MCP server is %s\nA client entry to paste:\n\n' "$server"
    "$prefix/bin/python" -c 'import json, sys
print(json.dumps({"mcpServers": {"markitai": {"command": sys.argv[1]}}}, indent=2))' "$server"
}

main
