"""Copies assembly, with each id that has the given decoration renamed after it in the functions."""

import re
import sys

decoration, text = sys.argv[1], sys.stdin.read()
ids = set(re.findall(rf"^OpDecorate (%\S+) {decoration}$", text, re.M))
head, start, code = text.partition(" = OpFunction ")
print(head + start + re.sub(r"%\S+", lambda use: f"%{decoration}" if use[0] in ids else use[0], code))
