# SPDX-License-Identifier: MIT
"""The manual page and the shell's completion, both made from the argument parser."""

import argparse
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from . import reference

_Parser = argparse.ArgumentParser

_COMPLETION = """\
# Completion for gpu-av in bash.

_gpu_av()
{
   local -A words=(
%(words)s
   )
   # An option that takes a value, and its choices.  Without any, bash offers files.
   local -A values=(
%(values)s
   )
   local command=gpu-av i
   for ((i = 1; i < COMP_CWORD; i++)); do
      if [[ -n ${words["$command ${COMP_WORDS[i]}"]+known} ]]; then
         command+=" ${COMP_WORDS[i]}"
      elif [[ ${COMP_WORDS[i]} == -- ]]; then
         if declare -F _command_offset > /dev/null; then
            _command_offset $((i + 1))
         elif ((i + 1 == COMP_CWORD)); then
            mapfile -t COMPREPLY < <(compgen -c -- "$2")
         fi
         return
      fi
   done

   local offered=${values["$command $3"]-${words[$command]}}
   # Options are offered only after a dash, so that they do not hide files.
   local hidden='-*'
   [[ $2 == -* ]] && hidden=
   mapfile -t COMPREPLY < <(compgen -W "$offered" -X "$hidden" -- "$2")
}

complete -o default -F _gpu_av gpu-av
"""


def _commands(parser: _Parser, name: str = "gpu-av") -> Iterator[tuple[str, _Parser]]:
    """Yield the parser and those below it, each with the words that lead to it."""
    yield name, parser
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for word, child in action.choices.items():
                yield from _commands(child, f"{name} {word}")


def _choices(action: argparse.Action) -> list[str]:
    return [str(choice) for choice in action.choices or ()]


def completion(parser: _Parser) -> str:
    tables: dict[str, list[str]] = {"words": [], "values": []}

    def add(table: str, key: str, words: list[str]) -> None:
        tables[table].append(f"      [{shlex.quote(key)}]={shlex.quote(' '.join(words))}")

    for name, command in _commands(parser):
        words: list[str] = []
        for action in command._actions:
            words += action.option_strings or _choices(action)
            for option in action.option_strings if action.nargs != 0 else ():
                add("values", f"{name} {option}", _choices(action))
        add("words", name, words)
    return _COMPLETION % {name: "\n".join(rows) for name, rows in tables.items()}


def _roff(text: str) -> str:
    """Return one line of text, with `code` in bold."""
    text = " ".join(text.split()).replace("\\", r"\e").replace("-", r"\-")
    text = re.sub(r"[^\x00-\x7f]", lambda match: f"\\[u{ord(match[0]):04X}]", text)
    return r"\&" + re.sub(r"`([^`]+)`", r"\\fB\1\\fR", text)


def _item(term: str, meaning: str) -> list[str]:
    return [".TP", _roff(term), _roff(meaning)]


def _describe(name: str, command: _Parser) -> list[str]:
    usage = command.format_usage().partition(":")[2]
    lines = [f".SS {_roff(name)}", _roff(f"`{usage.strip()}`")]
    for text in filter(None, (command.description, command.epilog)):
        lines += [".PP", _roff(text[0].upper() + text[1:].rstrip(".") + ".")]
    formatter = command._get_formatter()
    for action in command._actions:
        if action.help not in (None, argparse.SUPPRESS) and action.dest != "help":
            term = formatter._format_action_invocation(action)
            lines += _item(f"`{term}`", formatter._expand_help(action))
    return lines


def manual_page(parser: _Parser, docs: Path, version: str) -> str:
    lines = [f'.TH GPU\\-AV 1 "" "mesa\\-gpu\\-av {version}"', ".nh", ".ad l", ".SH NAME"]
    lines += [r"gpu\-av \- GPU\-assisted validation and shader profiling in Mesa"]
    lines += [".SH SYNOPSIS", _roff("`gpu-av` COMMAND [ARGUMENT...]")]
    lines += [".SH DESCRIPTION", _roff(parser.description or ""), ".SH COMMANDS"]
    for name, command in list(_commands(parser))[1:]:
        lines += _describe(name, command)

    lines += [".SH ENVIRONMENT", *_item("`MESA_GPU_AV=WORDS`", reference.INTRODUCTION), ".RS"]
    for entry in reference.words(docs):
        lines += _item(entry.term, entry.meaning)
    lines.append(".RE")
    for entry in reference.variables(docs):
        lines += _item(entry.term, entry.meaning)

    lines += [".SH SEE ALSO", _roff("The manual, in `share/doc/mesa-gpu-av` under the prefix.")]
    return "".join(f"{line}\n" for line in lines)
