"""The task that an action runs for."""

import copy
import types
from typing import Any

from wasible import host, variables


class Task:
    """It has what the host tells a plugin. Any other keyword fails by name."""

    async_val = poll = 0  # the host runs the whole action in the background
    no_log = False  # the host hides the result and the messages

    def __init__(self, *_: object, **__: object) -> None:
        self.action = ""
        self.args: dict[str, Any] = {}
        self.collections: list[str] = []
        self.check_mode: bool = host.request.get("check", False)
        self.diff: bool = host.request.get("diff", False)
        self.become: bool = host.request.get("become", False)
        self.delegate_to: str | None = host.request.get("delegate")

    @classmethod
    def of_request(cls, action: str, args: dict[str, Any]) -> "Task":
        task = cls()
        task.action, task.args = action, args
        return task

    def copy(self, exclude_parent: bool = False, exclude_tasks: bool = False) -> "Task":
        twin = copy.copy(self)
        twin.args = dict(self.args)
        return twin

    @property
    def resolved_action(self) -> str:
        return self.action

    def get_name(self, include_role_fqcn: bool = True) -> str:
        """It is that of a task without a name."""
        return self.action

    def get_search_path(self) -> list[str]:
        return list(variables.Variables().get("ansible_search_path", ()))

    def get_vars(self) -> variables.Variables:
        return variables.Variables()

    @property
    def _role(self) -> Any:
        names = variables.Variables()
        if (path := names.get("role_path")) is None:
            return None
        name = names.get("role_name")
        return types.SimpleNamespace(_role_path=path, _role_name=name, get_name=lambda include_role_fqcn=True: name, get_role_path=lambda: path)

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "environment" and value:
            raise host.Unsupported("Changing the task's environment", "Put it on the task")
        super().__setattr__(name, value)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        raise host.Unsupported(f"Reading the task's {name}", "Give the value to the action as an option or a variable")
