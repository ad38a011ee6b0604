"""Playbooks, plays and tasks as callbacks see them. The fields are those of host/internal/task/written.go."""

import os
from typing import Any

from ansible.parsing.dataloader import DataLoader
from ansible.playbook import task

from wasible import host

_WAY_ROUND = "A callback is told the keywords and the results of tasks, but no variables"
_WITHHELD = ("vars", "environment", "module_defaults", "_ds", "_parent", "roles", "handlers", "_entries")


class _Written:
    def __init__(self, fields: dict[str, Any]) -> None:
        self._keywords: dict[str, Any] = {"args": {}, "loop": None, **(fields.get("written") or {})}
        self._uuid, self._title = fields.get("uuid", ""), fields.get("title")
        self._path, role = self._keywords.pop("path", ""), self._keywords.pop("role", None)
        self._keywords.update(check_mode=fields.get("check", False), loop_with=self._keywords.get("loop_with") or None)
        self.__dict__.update(self._keywords, _role=role and Role(**role), async_val=self._keywords.get("async") or 0)

    def get_path(self) -> str:
        return str(self._path)

    def get_loader(self) -> DataLoader:
        return DataLoader()

    def dump_attrs(self) -> dict[str, Any]:
        return dict(self._keywords)

    serialize = dump_attrs

    def get_vars(self) -> Any:
        return self.vars

    def __getattr__(self, name: str) -> Any:
        if name in _WITHHELD:
            raise host.Unsupported(f"Reading a {type(self).__name__}'s {name}", _WAY_ROUND)
        return object.__getattribute__(self, name)


class Role:
    def __init__(self, name: str, collection: str, path: str) -> None:
        self._role_name, self._role_collection, self._role_path = name, collection or None, path
        self.name = self._uuid = name

    def get_name(self, include_role_fqcn: bool = True) -> str:
        return f"{self._role_collection}.{self._role_name}" if include_role_fqcn and self._role_collection else self._role_name

    def get_role_path(self) -> str:
        return self._role_path

    __repr__ = get_name


class Task(_Written, task.Task):
    _role = None  # in place of the property of an action's task

    @property
    def resolved_action(self) -> str:
        return str(self._keywords.get("resolved_action", self.action))

    def get_name(self, include_role_fqcn: bool = True) -> str:
        name = self.name or self.action
        return str(self._title or (f"{self._role} : {name}" if self._role else name))

    def __repr__(self) -> str:
        return f"TASK: {self.get_name()}"


class TaskInclude(Task):
    pass


class Handler(Task):
    def __repr__(self) -> str:
        return f"HANDLER: {self.get_name()}"


def task_of(fields: dict[str, Any]) -> Task:
    if (fields.get("written") or {}).get("action", "").rpartition(".")[2] in ("include_tasks", "include_role"):
        return TaskInclude(fields)
    return Handler(fields) if fields.get("is_handler") else Task(fields)


class _Variables(dict[str, Any]):
    """Has what is known of the play, and the extra variables that are granted. To miss any other silently would mislead."""

    def __missing__(self, name: str) -> Any:
        result = host.batch({"op": "var", "name": name})[0]
        if "error" in result:
            raise host.Unsupported(f"Reading the variable {name}", f"{_WAY_ROUND}, other than extra variables that its grant names in vars")
        return result.get("value")

    def get(self, name: str, default: Any = None) -> Any:
        return self[name]


class VariableManager:
    def __init__(self, known: dict[str, Any]) -> None:
        self._known = known

    def get_vars(self, *_: object, **__: object) -> dict[str, Any]:
        return _Variables(self._known, vars=_Variables(self._known))

    @property
    def extra_vars(self) -> dict[str, Any]:
        """It fails unless the grant has variables."""
        return {name: host.call("var", name=name).get("value") for name in host.call("vars").get("value") or ()}


class Play(_Written):
    def __init__(self, fields: dict[str, Any], all_hosts: list[str]) -> None:
        super().__init__(fields)
        self._blocks = self._keywords.pop("blocks", [])
        self.name, self.all_hosts = fields["title"], all_hosts
        self.strategy = self._keywords.get("strategy") or "linear"
        serial = self._keywords.get("serial")
        self.serial = serial if isinstance(serial, list) else [] if serial is None else [serial]
        self._variable_manager = VariableManager(
            {
                "ansible_play_name": self.name,
                "ansible_play_batch": fields["batch"],
                "ansible_play_hosts_all": all_hosts,
                "ansible_check_mode": fields["check"],
                "playbook_dir": os.path.dirname(os.path.abspath(self._path)),
            }
        )

    def get_name(self) -> str:
        return str(self.name)

    def get_tasks(self) -> list[list[Task]]:
        return [[task_of({"written": written}) for written in block] for block in self._blocks]

    def get_variable_manager(self) -> VariableManager:
        return self._variable_manager

    __repr__ = get_name


class Playbook(_Written):
    def __init__(self, path: str) -> None:
        super().__init__({})
        self._file_name, self._basedir = path, os.path.dirname(os.path.abspath(path))

    def get_plays(self) -> Any:
        raise host.Unsupported("Listing a playbook's plays", "Collect them in v2_playbook_on_play_start")
