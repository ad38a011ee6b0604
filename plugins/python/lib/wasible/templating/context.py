"""What a filter is given by pass_context and its kin. They bring jinja2's machinery in only if they are asked for it."""

from collections.abc import Iterator, Mapping
from typing import Any

from ansible.template import Templar

from wasible import variables
from wasible.templating import calls


class Environment:
    def __init__(self, templar: Templar) -> None:
        self._templar = templar

    def _call(self, kind: str, name: str, value: Any, args: Any, kwargs: Any) -> Any:
        if calls.exists(kind, name):
            return calls.function(kind, name)(value, *(args or ()), **(kwargs or {}))
        environment = self._templar.environment
        return getattr(environment, f"call_{kind}")(name, value, args, kwargs, context=environment.new_context())

    def call_filter(self, name: str, value: Any, args: Any = None, kwargs: Any = None, context: object = None, eval_ctx: object = None) -> Any:
        return self._call("filter", name, value, args, kwargs)

    def call_test(self, name: str, value: Any, args: Any = None, kwargs: Any = None, context: object = None, eval_ctx: object = None) -> Any:
        return self._call("test", name, value, args, kwargs)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._templar.environment, name)


class EvalContext:
    autoescape = volatile = False

    def __init__(self, environment: Environment) -> None:
        self.environment = environment


class Context(Mapping[str, Any]):
    name = None

    def __init__(self) -> None:
        self.parent = variables.Variables()
        self.vars: dict[str, Any] = {}
        self.environment = Environment(Templar(variables=self.parent))
        self.eval_ctx = EvalContext(self.environment)

    def __getitem__(self, key: str) -> Any:
        return self.parent[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self.parent)

    def __len__(self) -> int:
        return len(self.parent)

    def __bool__(self) -> bool:
        return True

    def items(self) -> Any:
        return self.parent.items()

    def get_all(self) -> variables.Variables:
        return self.parent

    def resolve(self, key: str) -> Any:
        return self[key] if key in self.parent else variables.undefined(f"'{key}' is undefined")

    def call(self, function: Any, /, *args: Any, **options: Any) -> Any:
        return function(*self.first_argument(passed_to(function)), *args, **options)

    def first_argument(self, passed: str | None) -> tuple[object, ...]:
        return ({"context": self, "eval_context": self.eval_ctx, "environment": self.environment}[passed],) if passed else ()


def passed_to(function: object) -> str | None:
    """Returns context, eval_context or environment, if a function asks for one."""
    mark = getattr(function, "jinja_pass_arg", None)
    return str(mark.name) if mark else None
