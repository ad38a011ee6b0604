"""The variables that describe a template's file, and the rendering of one."""

import datetime
import os
import time
from collections.abc import Mapping
from typing import Any

from ansible import constants

from wasible import host, trust, wire


def generate_ansible_template_vars(path: str, fullpath: str | None = None, dest_path: str | None = None, **_: object) -> dict[str, Any]:
    fullpath = fullpath or os.path.abspath(path)
    info = host.call("stat", path=fullpath, follow=True, controller=True).get("info", {})
    owner, changed, machine = info.get("owner") or info.get("uid", 0), info.get("mtime", 0), _machine()
    managed = constants.DEFAULT_MANAGED_STR.format(host=machine, uid=owner, file=path.replace("%", "%%"))
    return {
        "template_host": machine,
        "template_path": path,
        "template_fullpath": fullpath,
        "template_destpath": dest_path,
        "template_uid": owner,
        "template_mtime": datetime.datetime.fromtimestamp(changed),
        "template_run_date": datetime.datetime.now(),
        "ansible_managed": trust.mark(time.strftime(managed, time.localtime(changed))),
    }


def _machine() -> Any:
    from wasible import variables

    try:
        return os.uname().nodename
    except (OSError, host.Unsupported, host.HostError) as error:
        return variables.undefined(f"template_host is not known in the sandbox: {error}")


def render_file(templar: Any, path: str, extra: Mapping[str, Any], overrides: Mapping[str, Any], convert_data: bool = False) -> Any:
    """Renders a template file as the lookup and the action do."""
    names = templar.available_variables.copy()
    described = generate_ansible_template_vars(path, path)
    if "ansible_managed" in names:
        del described["ansible_managed"]
    names.update({**described, **extra})
    folders = [*names.get("ansible_search_path", ()), templar.basedir, os.path.dirname(path)]
    searchpath = [place for folder in folders for place in (os.path.join(folder, "templates"), folder)]
    own = templar.copy_with_new_env(searchpath=searchpath, available_variables=names, **overrides)
    text = templar._loader.get_text_file_contents(path)
    return wire.as_data(own.do_template(trust.Trusted(text), escape_backslashes=False, convert_data=convert_data))
