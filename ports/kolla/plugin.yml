name: kolla
version: 1.0.0
description: The counterparts of the Python plugins that kolla-ansible (Ussuri) ships.
modules:
  kolla_docker:
    description: Manages a container, image or volume through the Docker Engine API.
    options:
      action:
        description: What to do.
        required: true
        choices: [compare_container, compare_image, create_volume, ensure_image, get_container_env, get_container_state,
          pull_image, recreate_or_restart_container, remove_container, remove_image, remove_volume, restart_container,
          start_container, stop_container, stop_and_remove_container]
      common_options: {description: Values for the options that have neither a value nor a default., type: dict}
      name: {description: The container or volume.}
      image: {description: The image.}
      command: {description: "The container's command, split as a shell would."}
      environment: {description: "The container's variables, on top of those in common_options.", type: dict}
      labels: {description: The container's labels., type: dict, default: {}}
      volumes: {description: "Mounts, as SOURCE:PATH[:MODE], or a PATH alone for an unnamed volume.", type: list}
      volumes_from: {description: Containers whose mounts it shares., type: list}
      ipc_mode: {description: The IPC namespace., choices: ["", host, private, shareable]}
      pid_mode: {description: The process namespace., choices: ["", host]}
      privileged: {description: Give the container every privilege., type: bool, default: false}
      cap_add: {description: Capabilities to add., type: list, default: []}
      security_opt: {description: Security profiles., type: list, default: []}
      dimensions: {description: "Resource limits, such as mem_limit, cpu_shares and ulimits.", type: dict, default: {}}
      tty: {description: Give the container a terminal., type: bool, default: false}
      restart_policy: {description: When Docker restarts it., choices: ["no", on-failure, always, unless-stopped]}
      restart_retries: {description: How often on-failure restarts it., type: int, default: 10}
      state: {description: The status that a container is compared with., choices: [running, exited, paused], default: running}
      detach: {description: Leave the container running. Otherwise wait for it and return its output., type: bool, default: true}
      remove_on_exit: {description: Remove a container that was waited for., type: bool, default: true}
      graceful_timeout: {description: Seconds that a container gets to stop., type: int, default: 10}
      ignore_missing: {description: Let stop_container pass if there is no such container., type: bool, default: false}
      auth_registry: {description: The registry that the login is for.}
      auth_username: {description: The user at that registry.}
      auth_password: {description: That user's password., no_log: true}
      auth_email: {description: That user's address.}
      api_version: &api_version {description: The version of the Engine API. auto is the daemon's own., default: auto}
      client_timeout: {description: Seconds to wait for an answer. Pulling and waiting for a container have no limit., type: int, default: 120}
      tls_verify: {description: Verify the daemon's certificate., type: bool, default: false, unsupported: &no_tls only the daemon's local socket is used}
      tls_cert: {description: A client certificate., unsupported: *no_tls}
      tls_key: {description: Its key., unsupported: *no_tls}
      tls_cacert: {description: The daemon's authority., unsupported: *no_tls}
    required_if:
      - [action, compare_container, [name]]
      - [action, compare_image, [name]]
      - [action, create_volume, [name]]
      - [action, ensure_image, [image]]
      - [action, get_container_env, [name]]
      - [action, get_container_state, [name]]
      - [action, pull_image, [image]]
      - [action, recreate_or_restart_container, [name]]
      - [action, remove_container, [name]]
      - [action, remove_image, [image]]
      - [action, remove_volume, [name]]
      - [action, restart_container, [name]]
      - [action, start_container, [image, name]]
      - [action, stop_container, [name]]
      - [action, stop_and_remove_container, [name]]
    returns:
      result: For the compare actions, whether there is a difference.
      rc: With stdout and stderr, the outcome of a container that was waited for.
    needs: &docker
      connect: [/var/run/docker.sock]
    examples: |
      - kolla_docker: {action: start_container, name: memcached, image: "registry.example/memcached:1"}
  kolla_container_facts:
    description: Lists running containers, each under its name and all in _containers.
    options:
      name: {description: Only these containers., type: list}
      api_version: *api_version
    needs: *docker
    examples: |
      - kolla_container_facts: {name: [glance_api]}
  kolla_toolbox:
    description: Runs an Ansible module inside the kolla_toolbox container, and returns its result.
    options:
      module_name: {description: The module., required: true}
      module_args: {description: "Its options, as a dict or as key=value text.", type: raw}
      module_extra_vars: {description: "Variables for it, as a dict or as text.", type: raw}
      user: {description: The user in the container.}
      timeout: {description: Seconds to wait for an answer., type: int, default: 180}
      api_version: *api_version
    needs: *docker
    examples: |
      - kolla_toolbox: {module_name: file, module_args: {path: /tmp/a, state: absent}}
  merge_configs:
    description: Renders INI templates and merges them into one file. A later source replaces an earlier one's keys.
    check_mode: true
    options:
      <<: &merging
        sources: {description: Templates on the controller. Missing ones are passed over., type: raw, required: true}
        dest: {description: The file on the target., type: path, required: true}
        mode: {description: Its mode in octal., type: raw}
        owner: {description: Its owner.}
        group: {description: Its group.}
        backup: {description: Keep a copy of the file that is replaced., type: bool, default: false}
      whitespace: {description: Put spaces around each equals sign., type: bool, default: true}
    needs:
      render: [sources]
      write: ["{dest}"]
    examples: |
      - merge_configs: {sources: [nova.conf.j2, /etc/kolla/config/nova.conf], dest: /etc/kolla/nova/nova.conf}
  merge_yaml:
    description: Renders YAML templates and merges them, dict by dict, into one file.
    check_mode: true
    options:
      <<: *merging
      extend_lists: {description: Join lists that have the same place instead of keeping the last., type: bool, default: false}
    needs:
      render: [sources]
      write: ["{dest}"]
      filters: [from_yaml, to_yaml]
    examples: |
      - merge_yaml: {sources: [agent.yml.j2, /etc/kolla/config/agent.yml], dest: /etc/kolla/agent.yml}
filters:
  kolla_address:
    description: A host's address on a network, by the variables NETWORK_interface and NETWORK_address_family.
    needs:
      vars: [inventory_hostname]
      hostvars: ["*_interface", "*_address_family", ansible_facts, enable_haproxy, kolla_internal_vip_address, kolla_external_vip_address]
  put_address_in_context:
    description: An address as a url, memcache or rabbitmq setting needs it.
    pure: true
  service_enabled:
    description: Whether a service is enabled.
    pure: true
  service_mapped_to_host:
    description: Whether a service belongs on this host, by its host_in_groups or else its group.
    needs: &groups
      vars: [group_names]
  service_enabled_and_mapped_to_host:
    description: Whether a service is enabled and belongs on this host.
    needs: *groups
  select_services_enabled_and_mapped_to_host:
    description: The services of a dict that are enabled and belong on this host.
    needs: *groups
  customise_fluentd:
    description: Default templates and the files that replace or add to them, in the order of their names.
    pure: true
  extract_cell:
    description: One cell's settings, from the result of nova-manage cell_v2 list_cells --verbose.
    pure: true
  namespace_haproxy_for_cell:
    description: Services and their haproxy entries, with a cell's name added to each name.
    pure: true
