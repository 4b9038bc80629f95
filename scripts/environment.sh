# shellcheck shell=sh
# Sourced by the other scripts. `prepare` installs the checkout into .venv, unless it is up to date.

root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
bin="$root/.venv/bin"
version=$(cat "$root/.python-version")

is_wanted_python() {
    [ "$("$1" -c 'import sys; print("%d.%d" % sys.version_info[:2])' 2>/dev/null)" = "$version" ]
}

find_python() {
    for name in ${PYTHON:+"$PYTHON"} "python$version" python3 python; do
        if is_wanted_python "$name"; then
            echo "$name"
            return
        fi
    done
    echo "Python $version was not found. Install it (uv python install $version), or name it in PYTHON." >&2
    return 1
}

# prepare base|dev
prepare() {
    stamp="$root/.venv/installed-$1"
    group=${1#base}
    wanted=$(cat "$root/pyproject.toml" "$root/constraints.txt" "$root/.python-version" | cksum)
    [ "$(cat "$stamp" 2>/dev/null)" = "$wanted $root" ] && return
    echo "Installing into $root/.venv; the first time takes a few minutes." >&2
    if [ ! -x "$bin/pip" ] || ! is_wanted_python "$bin/python"; then
        python=$(find_python)
        "$python" -m venv --clear "$root/.venv"
    fi
    (cd "$root" && "$bin/python" -m pip install --quiet --disable-pip-version-check \
        --constraint constraints.txt --editable . ${group:+--group "$group"} >&2)
    "$bin/python" -m compileall -q "$root/markitai" >&2 # an editable install leaves these out
    echo "$wanted $root" | tee "$root/.venv/installed-base" >"$stamp"
}
