modules:
  package:
    description: Install or remove packages with the host's own package manager.
    notes: ["The task goes on to apt, dnf, dnf5, apk, pacman or zypper, and may use that module's options too."]
    check_mode: true
    open: true
    options:
      name: {type: raw, description: A package or a list of them.}
      state: {description: "present, absent, or another state that the manager knows, such as latest."}
      use: {description: "The manager to use in place of the host's own, which is `auto`."}
    needs:
      vars: [ansible_package_use, ansible_pkg_mgr]
      read: [/etc/os-release, /usr/lib/os-release]
      handover:
        - ansible.builtin.apt
        - ansible.builtin.dnf
        - ansible.builtin.dnf5
        - community.general.apk
        - community.general.pacman
        - community.general.zypper
    examples: |
      - package: {name: [git, rsync], state: present}
