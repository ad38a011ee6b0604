"""The options that say how a callback writes a result."""


class ModuleDocFragment:
    DOCUMENTATION = """
options:
  result_format:
    description: The notation of results.
    type: str
    default: json
    choices: [json, yaml]
    env: [{name: ANSIBLE_CALLBACK_RESULT_FORMAT}]
    ini: [{section: defaults, key: callback_result_format}]
  result_indentation:
    description: The spaces for each level of a result.
    type: int
    default: 4
    env: [{name: ANSIBLE_CALLBACK_RESULT_INDENTATION}]
    ini: [{section: defaults, key: callback_result_indentation}]
  pretty_results:
    description: Lay results out for people. Without it, that is done for YAML, and for JSON that is shown in full.
    type: bool
    env: [{name: ANSIBLE_CALLBACK_FORMAT_PRETTY}]
    ini: [{section: defaults, key: callback_format_pretty}]
"""
