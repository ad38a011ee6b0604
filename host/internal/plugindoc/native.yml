# What lives in the host and so has no manifest of its own. This is documentation only.
name: host
collection: ansible.builtin
modules:
  add_host:
    description: Adds a host to the inventory for the rest of the run. Other options become its variables.
    check_mode: true
    options:
      name: {description: "The host, with an optional :port.", required: true, aliases: [host, hostname]}
      groups: {description: The groups to put it in., type: list, aliases: [group, groupname]}
    examples: "- add_host: {name: web3, groups: web, ansible_host: 192.0.2.3}"
  assert:
    description: Fails unless every condition holds.
    check_mode: true
    options:
      that: {description: The conditions., type: list, required: true}
      fail_msg: {description: The message if one is false., aliases: [msg]}
      success_msg: {description: The message if all are true.}
      quiet: {description: Leaves the result out of the output., type: bool, default: false}
    examples: "- assert: {that: [port > 1024]}"
  debug:
    description: Prints a message or a variable.
    check_mode: true
    options:
      msg: {description: The message., type: raw, default: Hello world!}
      var: {description: "A variable or expression, without braces."}
      verbosity: {description: How many -v it takes to show., type: int, default: 0}
    mutually_exclusive: [[msg, var]]
    examples: "- debug: {var: ansible_hostname}"
  fail:
    description: Fails with a message.
    check_mode: true
    options:
      msg: {description: The message.}
    examples: "- fail: {msg: This host is not supported.}"
  group_by:
    description: Puts the host in a group for the rest of the run.
    check_mode: true
    options:
      key: {description: The group., required: true}
      parents: {description: The group's parents., type: list, default: all}
    examples: '- group_by: {key: "os_{{ ansible_distribution }}"}'
  import_playbook:
    description: Puts the plays of another playbook in its place.
    check_mode: true
    examples: "- import_playbook: web.yml"
  import_role:
    description: Puts a role's tasks in its place as the playbook loads.
    check_mode: true
    options: &role
      name: {description: The role., required: true}
      tasks_from: {description: The file in tasks/., default: main}
      vars_from: {description: The file in vars/., default: main}
      defaults_from: {description: The file in defaults/., default: main}
      handlers_from: {description: The file in handlers/., default: main}
      allow_duplicates: {description: Runs the role even if it has run already., type: bool, default: true}
      rolespec_validate: {description: Checks the role's arguments against its spec., type: bool, default: true}
    examples: "- import_role: {name: web}"
  import_tasks:
    description: Puts a file's tasks in its place as the playbook loads.
    check_mode: true
    options:
      file: {description: "The file, which may also be given bare."}
    examples: "- import_tasks: users.yml"
  include:
    description: The old form of import_tasks and include_tasks.
    check_mode: true
    examples: "- include: users.yml"
  include_role:
    description: Loads and runs a role when the task is reached.
    check_mode: true
    options:
      <<: *role
      apply: {description: Keywords for the role's tasks., type: dict}
      public: {description: Shows the role's variables to later tasks., type: bool, default: false}
    examples: "- include_role: {name: web, tasks_from: install}"
  include_tasks:
    description: Loads and runs a file of tasks when the task is reached.
    check_mode: true
    options:
      file: {description: "The file, which may also be given bare."}
      apply: {description: Keywords for the file's tasks., type: dict}
    examples: '- include_tasks: "{{ ansible_os_family }}.yml"'
  include_vars:
    description: Loads variables from a file or a folder.
    check_mode: true
    options:
      file: {description: "The file, which may also be given bare.", type: path}
      dir: {description: "A folder, whose files are loaded in order of name.", type: path}
      name: {description: Puts them all in one variable of this name.}
      depth: {description: How deep to go into the folder; 0 is all the way., type: int, default: 0}
      files_matching: {description: A regular expression for the files to load.}
      ignore_files: {description: Regular expressions for the files to leave out., type: list}
      extensions: {description: The extensions to load., type: list, default: [json, yaml, yml]}
      ignore_unknown_extensions: {description: Skips other files instead of failing., type: bool, default: false}
      hash_behaviour: {description: What happens to a dict that is already set., choices: [replace, merge]}
    examples: '- include_vars: "{{ ansible_os_family }}.yml"'
  meta:
    description: Steers the play itself.
    check_mode: true
    notes:
      - The action is given bare, and is one of flush_handlers, end_play, end_host, end_batch, end_role, clear_facts,
        clear_host_errors, refresh_inventory, reset_connection and noop.
    examples: "- meta: flush_handlers"
  pause:
    description: Waits for some time, or for the operator.
    check_mode: true
    options:
      seconds: {description: How long., type: int}
      minutes: {description: How long., type: int}
      prompt: {description: The text to show.}
      echo: {description: Shows what is typed., type: bool, default: true}
    mutually_exclusive: [[minutes, seconds]]
    examples: "- pause: {seconds: 10}"
  set_fact:
    description: Sets each of its options as a variable of the host.
    check_mode: true
    options:
      cacheable: {description: Keeps them in the fact cache too., type: bool, default: false}
    examples: "- set_fact: {port: 8080}"
  set_stats:
    description: Sets figures for the recap.
    check_mode: true
    options:
      data: {description: "The figures, by name.", type: dict, required: true}
      per_host: {description: Keeps them for each host., type: bool, default: false}
      aggregate: {description: Adds to earlier figures., type: bool, default: true}
    examples: "- set_stats: {data: {deployed: 1}}"
  validate_argument_spec:
    description: Checks variables against an argument spec.
    check_mode: true
    options:
      argument_spec: {description: The spec., type: dict, required: true}
      provided_arguments: {description: Values that come before the variables., type: dict}
    examples: "- validate_argument_spec: {argument_spec: {port: {type: int, required: true}}}"
lookups:
  cartesian: {collection: community.general, description: Every combination of the items of some lists., examples: "{{ query('cartesian', users, hosts) }}"}
  config: {description: The value of a setting., examples: "{{ lookup('config', 'DEFAULT_FORKS') }}"}
  csvfile: {description: A column of the row that has a key in a CSV or TSV file., examples: "{{ lookup('csvfile', 'web1', file='hosts.csv', delimiter=',', col=2) }}"}
  dict: {description: "A dict's items, each with key and value.", examples: "{{ query('dict', users) }}"}
  env: {description: An environment variable of the controller., examples: "{{ lookup('env', 'EDITOR', default='vi') }}"}
  file: {description: The text of a file on the controller., examples: "{{ lookup('file', 'key.pub') }}"}
  fileglob: {description: The files on the controller that match a pattern., examples: "{{ query('fileglob', 'certs/*.pem') }}"}
  first_found: {description: The first of some files that exists., examples: "{{ lookup('first_found', ['Debian.yml', 'default.yml']) }}"}
  flattened: {collection: community.general, description: The items of nested lists., examples: "{{ query('flattened', packages) }}"}
  indexed_items: {description: "A list's items, each after its index.", examples: "{{ query('indexed_items', disks) }}"}
  ini: {description: A value from an INI or properties file., examples: "{{ lookup('ini', 'user', section='db', file='app.ini') }}"}
  inventory_hostnames: {description: The hosts that match a pattern., examples: "{{ query('inventory_hostnames', 'all:!db') }}"}
  items: {description: "Its terms, flattened by one level.", examples: "{{ query('items', [1, [2, 3]]) }}"}
  lines: {description: The lines that a shell command prints on the controller., examples: "{{ query('lines', 'git tag') }}"}
  list: {description: Its terms as they are., examples: "{{ query('list', 1, [2, 3]) }}"}
  nested: {description: Every combination of the items of some lists., examples: "{{ query('nested', users, databases) }}"}
  password: {description: "A random password, kept in a file for later runs.", examples: "{{ lookup('password', 'secrets/db', length=24) }}"}
  pipe: {description: What a shell command prints on the controller., examples: "{{ lookup('pipe', 'git rev-parse HEAD') }}"}
  random_choice: {description: "One of its terms, at random.", examples: "{{ lookup('random_choice', 'a', 'b') }}"}
  random_string: {collection: community.general, description: Random text., examples: "{{ lookup('community.general.random_string', length=12) }}"}
  sequence: {description: "A run of numbers, as text.", examples: "{{ query('sequence', 'start=1 end=4 format=web%02d') }}"}
  subelements: {description: Each dict of a list with each item under one of its keys., examples: "{{ query('subelements', users, 'keys') }}"}
  template: {description: "A template file, rendered.", examples: "{{ lookup('template', 'motd.j2') }}"}
  together: {description: The items of some lists side by side., examples: "{{ query('together', names, ports) }}"}
  unvault: {description: "The text of a file, decrypted if it is a vault.", examples: "{{ lookup('unvault', 'key.pem') }}"}
  url: {description: "What a URL holds, fetched by the controller.", examples: "{{ lookup('url', 'https://example.com/keys', split_lines=false) }}"}
  varnames: {description: The names of the variables that match a regular expression., examples: "{{ query('varnames', '^app_') }}"}
  vars: {description: The variable that has a name., examples: "{{ lookup('vars', 'port_' ~ service, default=80) }}"}
