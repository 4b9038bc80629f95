# Install markitai for this user: from the git URL or folder in MARKITAI_SOURCE, else from this
# checkout. MARKITAI_FORCE=1 replaces another program's commands of the same names.
# In a block, so that `| iex` leaves the caller's variables and window as they were.
& {
    param($Here)
    $ErrorActionPreference = 'Stop'
    $version = '3.14' # as in .python-version, which a piped script cannot read
    $onWindows = [Environment]::OSVersion.Platform -eq 'Win32NT'
    $data = if ($env:LOCALAPPDATA) { $env:LOCALAPPDATA } else { Join-Path $HOME '.local' }
    $bin = [IO.Path]::Combine($data, 'Programs', 'markitai')
    $prefix = Join-Path $bin 'python-environment'
    $scripts = Join-Path $prefix $(if ($onWindows) { 'Scripts' } else { 'bin' })
    $exe = if ($onWindows) { '.exe' } else { '' }

    function Invoke-Step($Program) {
        & $Program @args
        if ($LASTEXITCODE) { throw "$Program failed with status $LASTEXITCODE." }
    }
    function Test-WantedPython($Program) {
        try { (& $Program -c 'import sys; print(*sys.version_info[:2], sep=chr(46))' 2>$null) -eq $version }
        catch { $false }
    }
    function Get-Hash($Path) {
        if (Test-Path -LiteralPath $Path) { (Get-FileHash -LiteralPath $Path).Hash }
    }

    $source = $env:MARKITAI_SOURCE
    if (-not $source) {
        $source = $Here, $PWD.Path |
            Where-Object { $_ -and (Test-Path -LiteralPath (Join-Path $_ 'markitai/pipeline.py')) } |
            Select-Object -First 1
    }
    if (-not $source) { throw "Run this in a checkout, or set MARKITAI_SOURCE to the repository's git URL." }
    $source = $source -replace '^git@([^:]+):', 'ssh://git@$1/'
    if ($source -notmatch '://') { $source = (Resolve-Path -LiteralPath $source).Path }
    elseif ($source -notlike 'git+*') { $source = "git+$source" }

    $launched = try { py "-$version" -c 'import sys; print(sys.executable)' 2>$null } catch { $null }
    $python = $env:PYTHON, "python$version", $launched, 'python3', 'python' |
        Where-Object { Test-WantedPython $_ } | Select-Object -First 1
    if (-not $python) {
        throw "Python $version was not found. Install it (uv python install $version), or name it in PYTHON."
    }

    # A command in the folder is ours if it is a copy of the one that we last installed.
    $names = 'markitai', 'mkai', 'markitai-mcp' | ForEach-Object { "$_$exe" }
    $foreign = @($names | Where-Object {
        $found = Get-Hash (Join-Path $bin $_)
        $found -and $found -ne (Get-Hash (Join-Path $scripts $_)) -and $env:MARKITAI_FORCE -ne '1'
    })

    Write-Host "Installing into $prefix; the first time takes a few minutes."
    $own = Join-Path $scripts "python$exe"
    if (-not (Test-WantedPython $own)) { Invoke-Step $python -m venv --clear $prefix }
    $install = '-m', 'pip', 'install', '--quiet', '--disable-pip-version-check', '--compile'
    Invoke-Step $own @install $source
    Invoke-Step $own @install --force-reinstall --no-deps $source # pip keeps an older commit of the same version

    foreach ($name in $names) {
        $ours, $copy = (Join-Path $scripts $name), (Join-Path $bin $name)
        if ($name -in $foreign) {
            Write-Host "Kept $copy, which is another program's (MARKITAI_FORCE=1 replaces it). Ours is $ours"
        } else {
            Copy-Item -LiteralPath $ours -Destination $copy -Force
        }
    }
    if ($bin -notin ($env:PATH -split [IO.Path]::PathSeparator)) { Write-Host "To run it by name, add $bin to your PATH." }

    $server = Join-Path $(if ($names[2] -in $foreign) { $scripts } else { $bin }) $names[2]
    Write-Host "`nThe MCP server is $server`nA client entry to paste:`n"
    @{ mcpServers = @{ markitai = @{ command = $server } } } | ConvertTo-Json -Depth 3
} $PSScriptRoot
