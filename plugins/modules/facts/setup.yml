modules:
  setup:
    description: Gather facts about the host.
    read_only: true
    gathers_facts: true
    check_mode: true
    options: &options
      gather_subset: {type: list, elements: str, default: [all], description: "The groups of facts to gather; `!NAME` leaves one out, and `min` is implied."}
      filter: {type: list, elements: str, default: [], description: Keep only the facts whose names match one of these patterns.}
      fact_path: {type: path, default: /etc/ansible/facts.d, description: The folder whose `*.fact` files become `ansible_local`.}
      gather_timeout: {type: int, default: 10, description: "Seconds to wait for a mount, LVM or the resolver."}
    returns: &returns
      ansible_facts: The facts.
    notes:
      - The `python` and `python_version` facts are left out on a host without Python.
    needs: &needs
      shell: It runs the host's executable fact files, and the Python that the inventory names.
      read: ["**"]
      env: ["*"]
      vars: [ansible_python_interpreter, ansible_facts_modules]
      controller: {env: [ANSIBLE_FACTS_MODULES]}
      facts: ["*"]
    examples: |
      - setup: {gather_subset: [network], filter: ansible_default_ipv4}
  gather_facts:
    description: Gather facts as a play does when it starts.
    read_only: true
    gathers_facts: true
    defaults_of: setup
    check_mode: true
    options:
      <<: *options
      parallel: {type: bool, description: "It has no effect, since only setup runs."}
    returns: *returns
    needs: *needs
    examples: |
      - gather_facts:
