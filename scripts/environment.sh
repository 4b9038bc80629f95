# shellcheck shell=sh
# Sourced by the other scripts. `prepare` installs the checkout into .venv, unless it is up to date.

root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
bin="$root/.venv/bin"

find_python() {
    for name in "${PYTHON:-python3}" python3.14 python3.13 python3.12 python3.11 python; do
        if "$name" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$name"
            return
        fi
    done
    echo "Python 3.11 or later was not found. Install it, or name it in PYTHON." >&2
    return 1
}

# prepare base|dev
prepare() {
    stamp="$root/.venv/installed-$1"
    group=${1#base}
    wanted=$(cat "$root/pyproject.toml" "$root/constraints.txt" | cksum)
    [ "$(cat "$stamp" 2>/dev/null)" = "$wanted $root" ] && return
    echo "Installing into $root/.venv; the first time takes a few minutes." >&2
    if [ ! -x "$bin/pip" ]; then
        python=$(find_python)
        "$python" -m venv "$root/.venv"
    fi
    install() { "$bin/python" -m pip install --quiet --disable-pip-version-check "$@" >&2; }
    [ -z "$group" ] || install 'pip>=25.1' # for --group
    (cd "$root" && install --constraint constraints.txt --editable . ${group:+--group "$group"})
    "$bin/python" -m compileall -q "$root/markitai" >&2 # an editable install leaves these out
    echo "$wanted $root" | tee "$root/.venv/installed-base" >"$stamp"
}
