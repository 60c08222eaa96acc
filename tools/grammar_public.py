"""The public headers that tools/grammar.py generates: the names of values, and a function for each instruction."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from grammar import Entry, Kind, Operand

# Words that cannot name a parameter in C or C++, and the parameters that the functions have anyway.
RESERVED = {"b", "type", "more", "more_count", "words", "default", "asm", "signed", "float", "int", "bool", "void"}
FUNCTION_PREFIXES = {"Op": "op", "GLSL": "glsl", "OpenCL": "opencl"}

NAMES_INTRODUCTION = """\
/* SPIR-V's opcodes and enumerants: the specification's names after "Whorl" and their kind, such as WhorlOpLoad,
 * WhorlStorageClassInput and WhorlGLSLSin. A WhorlKind is a table of names, and keeps its number in later releases. */
#ifndef WHORL_SPIRV_H
#define WHORL_SPIRV_H
"""

EMIT_INTRODUCTION = """\
/* A function for each instruction of SPIR-V, GLSL.std.450 and OpenCL.std. Each is whorl_emit with its operands named:
 * it returns the result, or 0 if there is none or the builder has failed.
 *
 * `more` holds the words of the operands that are not named, as the comment above the function lists them. Where they
 * are all optional, the function that takes them ends in "_with". */
#ifndef WHORL_EMIT_H
#define WHORL_EMIT_H

#include <whorl/build.h>
"""


def kind_numbers(kinds: list[Kind], earlier_header: str) -> dict[str, int]:
    """A kind keeps the number that the committed header gives it, and a new one takes the next."""
    numbers = {name: int(number) for name, number in re.findall(r"WhorlKind(\w+) = (\d+)", earlier_header)}
    for kind in kinds:
        numbers.setdefault(kind.symbol, len(numbers))
    return numbers


def names_header(kinds: list[Kind], numbers: dict[str, int]) -> str:
    members = "".join(f"    WhorlKind{name} = {number},\n" for name, number in numbers.items())
    parts = [NAMES_INTRODUCTION, f"typedef enum WhorlKind {{\n{members}}} WhorlKind;\n"]
    for kind in kinds:
        prefix = "Whorl" + kind.prefix.removesuffix("_")
        names = [(name, one.value) for one in kind.entries for name in [one.name, *one.facts.get("aliases", [])]]
        if kind.category == "INSTRUCTIONS":
            names = [(name[0].upper() + name[1:], value) for name, value in names]
        if names and kind.symbol != "Extension":
            parts.append("enum {\n" + "".join(f"    {prefix}{name} = {value},\n" for name, value in names) + "};\n")
    return "\n".join(parts) + "\n#endif\n"


def snake_case(text: str) -> str:
    return "_".join(re.findall(r"[A-Z]+\d*(?![a-z])|[A-Z]?[a-z]+\d*|\d+", text)).lower()


def parameter_name(operand: Operand, taken: set[str]) -> str:
    name = snake_case(operand.name.split(",")[0].replace("<id>", "") or operand.kind.removeprefix("Id"))
    while name in taken or name[0].isdigit():
        name = f"{name}_operand" if name[0].isalpha() else f"operand_{name}"
    taken.add(name)
    return name


def split_operands(operands: list[Operand], parameterized: set[str]) -> tuple[list[Operand], list[Operand], bool]:
    """The operands that become parameters, those that are left, and whether an enumerant's parameters may follow."""
    for at, operand in enumerate(operands):
        if operand.quantifier or operand.kind == "LiteralContextDependentNumber":
            return operands[:at], operands[at:], False
        if operand.kind in parameterized or operand.kind == "LiteralString":
            return operands[: at + 1], operands[at + 1 :], operand.kind in parameterized
    return operands, [], False


def function(kind: Kind, entry: Entry, name: str, named: list[Operand], takes_more: bool) -> str:
    has_type = kind.symbol != "Op" or any(operand.kind == "IdResultType" for operand in entry.operands)
    parameters = ["WhorlBuilder *b"] + ["WhorlId type"] * has_type
    taken, words, string = set(RESERVED), [], "NULL"
    if kind.symbol != "Op":
        words = [f"whorl_import(b, WhorlKind{kind.symbol})", str(entry.value)]
    for operand in named:
        parameter = parameter_name(operand, taken)
        if operand.kind == "LiteralString":
            parameters.append(f"const char *{parameter}")
            string = parameter
        else:
            parameters.append(f"{'WhorlId' if operand.kind.startswith('Id') else 'uint32_t'} {parameter}")
            words.append(parameter)
    parameters += ["const uint32_t *more", "size_t more_count"] * takes_more
    arguments = [
        "Whorl" + (entry.name if kind.symbol == "Op" else "OpExtInst"),
        "type" if has_type else "0",
        f"words, {len(words)}" if words else "NULL, 0",
        string,
        "more, more_count" if takes_more else "NULL, 0",
    ]
    array = f"const uint32_t words[] = {{{', '.join(words)}}}; " if words else ""
    body = f"{{ {array}return whorl_emit_parts(b, {', '.join(arguments)}); }}"
    return f"static inline WhorlId {name}({', '.join(parameters)})\n{body}\n"


def functions(kind: Kind, entry: Entry, parameterized: set[str]) -> Iterator[str]:
    name = f"whorl_{FUNCTION_PREFIXES[kind.symbol]}_{snake_case(entry.name.removeprefix('Op'))}"
    operands = [operand for operand in entry.operands if operand.kind not in ("IdResult", "IdResultType")]
    named, left, has_parameters = split_operands(operands, parameterized)
    listed = [f"the parameters of {named[-1].kind}"] if has_parameters else []
    listed += [(operand.name.split(",")[0] or operand.kind) + operand.quantifier for operand in left]
    is_optional = not has_parameters and all(operand.quantifier == "?" for operand in left)
    if is_optional:
        yield function(kind, entry, name, named, False)
    if listed:
        comment = f"/* more: {', '.join(listed)} */\n"
        yield comment + function(kind, entry, name + "_with" * is_optional, named, True)


def emit_header(kinds: list[Kind]) -> str:
    parameterized = {kind.symbol for kind in kinds if any(entry.operands for entry in kind.entries)}
    parameterized |= {"LiteralExtInstInteger", "LiteralSpecConstantOpInteger"}
    chosen = [(kind, entry) for kind in kinds if kind.symbol in FUNCTION_PREFIXES for entry in kind.entries]
    parts = [text for kind, entry in chosen for text in functions(kind, entry, parameterized)]
    return "\n".join([EMIT_INTRODUCTION, *parts, "#endif\n"])
