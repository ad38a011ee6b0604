"""The options of an inventory plugin that has a cache."""


class ModuleDocFragment:
    DOCUMENTATION = """
options:
  cache:
    description: Use a cache. In the sandbox it lasts only while the source is read.
    type: bool
    default: false
    env: [{name: ANSIBLE_INVENTORY_CACHE}]
    ini: [{section: inventory, key: cache}]
  cache_plugin:
    description: The kind of cache. Any but memory gives a warning, and is neither read nor written.
    type: str
    default: memory
    env: [{name: ANSIBLE_CACHE_PLUGIN}, {name: ANSIBLE_INVENTORY_CACHE_PLUGIN}]
    ini: [{section: defaults, key: fact_caching}, {section: inventory, key: cache_plugin}]
  cache_timeout:
    description: For how many seconds Ansible would use a cache.
    type: int
    default: 3600
    env: [{name: ANSIBLE_CACHE_PLUGIN_TIMEOUT}, {name: ANSIBLE_INVENTORY_CACHE_TIMEOUT}]
    ini: [{section: defaults, key: fact_caching_timeout}, {section: inventory, key: cache_timeout}]
  cache_connection:
    description: Where Ansible would keep a cache.
    type: str
    env: [{name: ANSIBLE_CACHE_PLUGIN_CONNECTION}, {name: ANSIBLE_INVENTORY_CACHE_CONNECTION}]
    ini: [{section: defaults, key: fact_caching_connection}, {section: inventory, key: cache_connection}]
  cache_prefix:
    description: What the names of its entries would start with.
    default: ansible_inventory_
    env: [{name: ANSIBLE_CACHE_PLUGIN_PREFIX}, {name: ANSIBLE_INVENTORY_CACHE_PLUGIN_PREFIX}]
    ini: [{section: defaults, key: fact_caching_prefix}, {section: inventory, key: cache_prefix}]
"""
