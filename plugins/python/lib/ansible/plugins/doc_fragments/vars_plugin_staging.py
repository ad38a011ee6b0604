"""The option that says when a vars plugin runs."""


class ModuleDocFragment:
    DOCUMENTATION = """
options:
  stage:
    description:
      - With inventory, its variables rank as if the inventory's sources had set them. With task, they rank with group_vars and host_vars.
      - Without it, the setting run_vars_plugins decides.
    type: str
    choices: [all, task, inventory]
"""
