modules:
  package_facts:
    description: List the installed packages.
    read_only: true
    check_mode: true
    options:
      manager: {type: list, elements: str, default: [auto], description: "Which of apk, apt, pacman and rpm to ask."}
      strategy: {default: first, choices: [first, all], description: "Stop at the first manager that has packages, or ask them all."}
    returns:
      ansible_facts: "packages: for each name, a list of the versions installed."
    needs:
      facts: [packages]
      exec:
        - {argv: [apk, info, -v], query: true}
        - {argv: [apt-cache, policy, ...], query: true}
        - {argv: [dpkg-query, -W, ...], query: true}
        - {argv: [pacman, -Qi], query: true}
        - {argv: [rpm, -qa, ...], query: true}
    examples: |
      - package_facts:
      - debug: {var: "ansible_facts.packages['bash'][0].version"}
