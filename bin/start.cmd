rem Codex runs `start.cmd hook`, `guard` or `mcp`. This does on Windows what start.sh does elsewhere.
set "tx_role=%~1"
set "tx_command=hook"
if "%tx_role%"=="mcp" set "tx_command=mcp"
set "NoDefaultCurrentDirectoryInExePath=1"
set "PATH=%PATH%;%tx_folders%"
set "TOKENX_NODE_ABI=%tx_abi%"
if not exist "%tx_node%" set "tx_node=node"
if exist "%tx_script%" ("%tx_node%" "%tx_script%" %tx_command%) else (
  where /q $PATH:tokenx || goto gone
  call tokenx %tx_command%
)
if not "%tx_role%"=="mcp" for %%v in (1 true) do if "%TOKENX_OFF%"=="%%v" exit 0
if %errorlevel%==126 goto gone
if %errorlevel%==9009 goto gone
if %errorlevel%==0 exit 0
if not "%tx_role%"=="guard" exit %errorlevel%
echo %tx_failed%>&2
exit 2

:gone
if "%tx_role%"=="mcp" (echo %tx_gone%>&2& exit 1)
echo {"systemMessage":"%tx_gone%"}
exit 0
