"""The options of an inventory plugin that makes variables and groups from expressions."""


class ModuleDocFragment:
    DOCUMENTATION = """
options:
  strict:
    description: Stop at an expression that fails. Otherwise it is passed over for that host.
    type: bool
    default: false
  compose:
    description: Variables to set, each with its expression.
    type: dict
    default: {}
  groups:
    description: Groups to put hosts in, each with its condition.
    type: dict
    default: {}
  keyed_groups:
    description: Rules that name groups after the value of an expression.
    type: list
    elements: dict
    default: []
    suboptions:
      key: {type: str, description: "The expression. It gives text, a list or a dict."}
      prefix: {type: str, default: "", description: What each name starts with.}
      separator: {type: str, default: _, description: What joins the parts of a name.}
      parent_group: {type: str, description: The group to put these groups in.}
      default_value: {type: str, description: What stands in for an empty value.}
      trailing_separator: {type: bool, default: true, description: Keep the separator after a dict's key whose value is empty.}
  use_extra_vars:
    description: Let expressions read the extra variables.
    type: bool
    default: false
    ini: [{section: inventory_plugins, key: use_extra_vars}]
    env: [{name: ANSIBLE_INVENTORY_USE_EXTRA_VARS}]
  leading_separator:
    description: Start the name of a keyed group with the separator even if it has no prefix.
    type: bool
    default: true
"""
