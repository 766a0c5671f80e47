#!/usr/bin/env python3
import json, sys

STEP: dict = {
    "name": "censor", "argument": "WORD", "help": "Hide a word in all that is said",
    "format": "json", "takes": "vnmodel.story",
    "options": [{"name": "mask", "value": "TEXT", "help": "What stands for each letter [default: *]"}],
}

if sys.argv[1] == "describe":
    json.dump({"protocol": 1, "steps": [STEP]}, sys.stdout)
else:  # run censor [--mask=TEXT] -- WORD
    word: str = sys.argv[-1]
    mask: str = sys.argv[3].removeprefix("--mask=") if sys.argv[3] != "--" else "*"
    story: dict = json.load(sys.stdin.buffer)
    for entry in story["entries"]:
        for span in entry.get("text", []) if isinstance(entry, dict) else []:
            span["text"] = span["text"].replace(word, mask * len(word))
    json.dump(story, sys.stdout)
