"""JSON for what plugins hold."""

import datetime
import json
from collections.abc import Mapping
from typing import Any

AnsibleJSONDecoder = json.JSONDecoder


class AnsibleJSONEncoder(json.JSONEncoder):
    def __init__(self, preprocess_unsafe: bool = False, vault_to_text: bool = False, **options: Any) -> None:
        super().__init__(**options)

    def default(self, o: Any) -> Any:
        if isinstance(o, Mapping):
            return dict(o.items())
        return o.isoformat() if isinstance(o, datetime.date) else super().default(o)
