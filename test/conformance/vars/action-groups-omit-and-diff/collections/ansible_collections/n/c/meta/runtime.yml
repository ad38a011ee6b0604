action_groups:
  g: [ansible.builtin.ping, metadata: {extend_group: [h]}]
  h: [ansible.builtin.debug]
plugin_routing:
  modules:
    pong: {redirect: ansible.builtin.ping}
