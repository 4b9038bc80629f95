name: test
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      # The runners have Chrome already.
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends libreoffice-writer libreoffice-calc libreoffice-impress libreoffice-math fonts-noto-cjk
      - if: runner.os == 'macOS'
        run: brew install --cask libreoffice
      - if: runner.os == 'Windows'
        run: choco install libreoffice-fresh --yes --no-progress
      - run: python -m pip install --constraint constraints.txt --editable . --group dev
      - run: python -m pytest --quiet --numprocesses auto
