"""Prints a template as SAM's transform expands it into plain CloudFormation."""

import json
import sys
from pathlib import Path

from samtranslator.parser.parser import Parser
from samtranslator.translator.translator import Translator
from samtranslator.yaml_helper import yaml_parse


def transform(path: Path, parameters: dict[str, str]) -> str:
    template = yaml_parse(path.read_text(encoding="utf-8"))
    # This is what `sam deploy` does once it has uploaded the zips.
    for resource in template["Resources"].values():
        if "CodeUri" in resource.get("Properties", {}):
            resource["Properties"]["CodeUri"] = "s3://bucket/" + resource["Properties"]["CodeUri"]
    return json.dumps(Translator({}, Parser()).translate(template, parameters))


if __name__ == "__main__":
    print(transform(Path(sys.argv[1]), dict(pair.split("=", 1) for pair in sys.argv[2:])))
