# iptables builds each rule once.
- hosts: node2
  gather_facts: false
  tasks:
    - name: Start clean
      shell: |
        DEBIAN_FRONTEND=noninteractive apt-get -qq install -y iptables
        iptables -F SAMPLE; iptables -X SAMPLE; true
      changed_when: false

    - name: A chain (check mode)
      iptables: {chain: SAMPLE, chain_management: true}
      check_mode: true

    - name: A chain
      iptables: {chain: SAMPLE, chain_management: true}

    - name: A chain (again)
      iptables: {chain: SAMPLE, chain_management: true}

    - name: A rule (check mode)
      iptables: {chain: SAMPLE, protocol: tcp, source: '!10.0.0.1', destination_port: '81', ctstate: NEW, jump: ACCEPT, comment: two words}
      check_mode: true

    - name: A rule
      iptables: {chain: SAMPLE, protocol: tcp, source: '!10.0.0.1', destination_port: '81', ctstate: NEW, jump: ACCEPT, comment: two words}
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['rule']) | items2dict }}"

    - name: A rule (again)
      iptables: {chain: SAMPLE, protocol: tcp, source: '!10.0.0.1', destination_port: '81', ctstate: NEW, jump: ACCEPT, comment: two words}

    - name: A rule in front
      iptables: {chain: SAMPLE, action: insert, protocol: tcp, syn: negate, reject_with: tcp-reset, wait: '5'}

    - name: A rule in front (again)
      iptables: {chain: SAMPLE, action: insert, protocol: tcp, syn: negate, reject_with: tcp-reset, wait: '5'}

    - name: An open policy
      iptables: {chain: OUTPUT, policy: ACCEPT}

    - name: List the rules
      command: iptables -S SAMPLE
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['stdout_lines']) | items2dict }}"

    - name: No such chain
      iptables: {chain: NONE, jump: ACCEPT}
      ignore_errors: true
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['rc']) | items2dict }}"

    - name: Flush
      iptables: {chain: SAMPLE, flush: true}

    - name: Remove the chain (check mode)
      iptables: {chain: SAMPLE, chain_management: true, state: absent}
      check_mode: true

    - name: Remove the chain
      iptables: {chain: SAMPLE, chain_management: true, state: absent}

    - name: Remove the chain (again)
      iptables: {chain: SAMPLE, chain_management: true, state: absent}
