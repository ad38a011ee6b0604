"""How plugins tested conditions before 2.19."""

from collections.abc import Mapping
from typing import Any

from ansible.template import Templar


class Conditional:
    def __init__(self, loader: object = None) -> None:
        self.when: list[Any] = []

    def evaluate_conditional(self, templar: Templar, all_vars: Mapping[str, Any]) -> bool:
        return self.evaluate_conditional_with_result(templar, all_vars)[0]

    def evaluate_conditional_with_result(self, templar: Templar, all_vars: Mapping[str, Any]) -> tuple[bool, Any]:
        """Also returns the first condition that is false."""
        templar = templar.copy_with_new_env(available_variables=all_vars)
        for condition in self.when if isinstance(self.when, list) else [self.when]:
            if condition not in (None, "") and not templar._condition(condition):
                return False, condition
        return True, None
