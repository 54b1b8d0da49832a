"""The script that connects each shell's Tab to `completion.py`, and its place."""

import os
import shlex
from pathlib import Path

from plan_to_pr.core.errors import UsageError

_BASH = r"""_plan_to_pr() {
    local value about
    COMPREPLY=()
    while IFS=$'\t' read -r value about; do
        case $value in
            :files) compopt -o default 2>/dev/null ;;
            :folders) compopt -o dirnames 2>/dev/null ;;
            *) COMPREPLY+=("$value") ;;
        esac
    done < <(plan-to-pr __complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null </dev/null)
}
complete -F _plan_to_pr plan-to-pr
"""
_ZSH = r"""_plan_to_pr() {
    local -a answer
    answer=(${(f)"$(plan-to-pr __complete "${(@)words[2,CURRENT]}" 2>/dev/null </dev/null)"})
    compset -P 1 '--*='
    case $answer[1] in
        :files) _files ;;
        :folders) _files -/ ;;
        *)  answer=(${${answer%$'\t'}/$'\t'/:})
            _describe plan-to-pr answer ;;
    esac
}
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i; }
compdef _plan_to_pr plan-to-pr
"""
_FISH = r"""function __plan_to_pr
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l flag (string match -r -- '^--[^=]+=' "$current")
    set -l value (string replace -r -- '^--[^=]+=' '' "$current")
    set -e words[1]
    set -l answer (plan-to-pr __complete $words "$current" 2>/dev/null </dev/null)
    switch "$answer[1]"
        case :files
            set answer (__fish_complete_path "$value")
        case :folders
            set answer (__fish_complete_directories "$value")
    end
    string join \n -- "$flag"$answer
end
complete --command plan-to-pr --no-files --arguments '(__plan_to_pr)'
"""
_SCRIPTS = {"bash": _BASH, "zsh": _ZSH, "fish": _FISH}


def script_for(shell: str) -> str:
    if shell not in _SCRIPTS:
        raise UsageError(
            f"There is completion for bash, zsh and fish, not for {shell or 'an unknown shell'}.",
            "Name yours, as in `plan-to-pr --install-completion bash`.",
        )
    return _SCRIPTS[shell]


def install(shell: str) -> list[Path]:
    """The files that now hold it. A start-up file only ever gains one line."""
    script, home = script_for(shell), Path.home()
    config = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config")
    own = "fish/completions/plan-to-pr.fish" if shell == "fish" else f"plan-to-pr/complete.{shell}"
    path = config / own
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(script)
    if shell == "fish":
        return [path]
    zsh_folder = Path(os.environ.get("ZDOTDIR") or home)
    start_up = home / ".bashrc" if shell == "bash" else zsh_folder / ".zshrc"
    quoted = shlex.quote(str(path))
    line = os.fsencode(f"[ ! -f {quoted} ] || . {quoted}")
    if not start_up.exists() or line not in start_up.read_bytes():
        with start_up.open("ab") as file:
            file.write(b"\n" + line + b"\n")
    return [path, start_up]
