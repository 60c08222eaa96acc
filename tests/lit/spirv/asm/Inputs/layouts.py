"""Prints the same instructions with any blank between words, and any between instructions."""

import codecs
import sys

between_words, between_instructions = (codecs.decode(blank, "unicode_escape") for blank in sys.argv[1:])
instructions = [["%void", "=", "OpTypeVoid"], ["%uint", "=", "OpTypeInt", "32", "0"]]
for size in [*range(40), *range(470, 520)]:
    name = "%" + "n" * size + "_"
    for odd in "", "\t", "\n", '\\"', "é", " %x = ;":
        instructions.append(["OpName", name, f'"{"s" * size}{odd}"'])
    instructions.append([name, "=", "OpTypePointer", "Input", f"%{size + 1}"])
    instructions.append(["OpDecorate", name, "BuiltIn", "Position"])
    instructions.append(["OpDecorate", name, "Location", str(size**3)])
    instructions.append([f"%{size + 1}", "=", "OpTypeStruct", *["%uint"] * (size // 4)])
    instructions.append(["OpStore", name, f"%later{size}", "Aligned", "4"])
    instructions.append(["OpExecutionMode", name, "LocalSize", "1", "0", "10000000"])
text = between_instructions.join(between_words.join(words) for words in instructions)
sys.stdout.buffer.write(text.encode())
