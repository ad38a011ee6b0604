"""Fetches a URL in one of several ways, and gives the body or the error as its message."""

import socket
import ssl
import tempfile
import urllib.request

from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.urls import open_url


def with_context(url, ca, cert, **_):
    context = ssl.create_default_context(cadata=open(ca).read())
    if cert:
        with tempfile.NamedTemporaryFile("w") as copy:
            copy.write(open(cert).read())
            copy.flush()
            context.load_cert_chain(copy.name)
    return urllib.request.urlopen(url, context=context).read()


def names(url, ca, **_):
    context = ssl.create_default_context(cafile=ca)
    context.check_hostname = False
    with context.wrap_socket(socket.create_connection(url[len("https://") :].split(":")), server_hostname="other.test") as connection:
        return repr(connection.getpeercert()["subjectAltName"]).encode()


def unix(url, **_):
    return open_url("http://localhost/", unix_socket=url).read()


def ansible(url, ca, verify, **_):
    return open_url(url, ca_path=ca, validate_certs=verify, data="sent", timeout=0.5 if "slow" in url else 10).read()


if __name__ == "__main__":
    module = AnsibleModule({"way": {"default": "ansible"}, "url": {}, "ca": {}, "cert": {}, "verify": {"type": "bool", "default": True}})
    try:
        module.exit_json(msg=globals()[module.params["way"]](**module.params).decode())
    except OSError as error:
        module.exit_json(msg=f"{type(getattr(error, 'reason', error)).__name__} {error}")
