"""The classes of what Ansible's YAML gives. Here that is plain values, with vaults opened."""

AnsibleUnicode, AnsibleMapping, AnsibleSequence = str, dict, list


class AnsibleBaseYAMLObject:
    """No value is one."""


class AnsibleVaultEncryptedUnicode(AnsibleBaseYAMLObject):
    """No value is one."""
