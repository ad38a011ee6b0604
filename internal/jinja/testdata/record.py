"""Renders templates with ansible-core and prints what it gives.

Each input line is a JSON list that starts with a template; each output line is
[template, outcome, text]. Run it with the Python that has Ansible:

    python record.py < recorded.jsonl
    ANSIBLE_JINJA2_NATIVE=1 python record.py < recorded-native.jsonl
"""
import ast
import datetime
import json
import pathlib
import sys
import warnings

from ansible.errors import AnsibleUndefinedVariable
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.loader import init_plugin_loader
from ansible.template import Templar

HERE = pathlib.Path(__file__).resolve().parent
VARIABLES = (HERE / "variables.txt").read_text(encoding="utf-8")


def render(templar, source):
    templar.available_variables = dict(ast.literal_eval(VARIABLES), dt=datetime.datetime(2020, 3, 4, 5, 6, 7))
    try:
        result = templar.template(source)
        return "value", repr(str(result) if isinstance(result, str) else result)
    except AnsibleUndefinedVariable as error:
        return "undefined", str(error)
    except Exception as error:
        return "error", str(error).replace(source, "...")


def main():
    warnings.simplefilter("ignore")
    init_plugin_loader()
    loader = DataLoader()
    loader.set_basedir(str(HERE / "templates"))
    templar = Templar(loader=loader)
    for line in sys.stdin:
        source = json.loads(line)[0]
        print(json.dumps([source, *render(templar, source)]))


main()
