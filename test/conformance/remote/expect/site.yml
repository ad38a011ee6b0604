# expect answers prompts on a terminal.
- hosts: node2
  gather_facts: false
  tasks:
    - name: Start clean
      shell: |
        ! command -v python3 || DEBIAN_FRONTEND=noninteractive apt-get -qq install -y python3-pexpect
      changed_when: false

    - name: Answers in turn (check mode)
      expect:
        command: sh -c 'printf Name:; read a; printf Name:; read b </dev/tty; echo $a$b'
        responses: {'(?i)name:': [x, z]}
      check_mode: true

    - name: Answers in turn
      expect:
        command: sh -c 'printf Name:; read a; printf Name:; read b </dev/tty; echo $a$b'
        responses: {'(?i)name:': [x, z]}
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['rc', 'stdout']) | items2dict }}"

    - name: Echo and a status
      expect:
        command: sh -c 'printf Name:; read a; echo $a; exit 3'
        responses: {'Name:': x}
        echo: true
      ignore_errors: true
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['rc', 'stdout', 'msg']) | items2dict }}"

    - name: Too few answers
      expect:
        command: sh -c 'printf Name:; read a; printf Name:; read b'
        responses: {'Name:': [x]}
      ignore_errors: true
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['msg']) | items2dict }}"

    - name: A prompt that nothing matches
      expect:
        command: sh -c 'echo hello; read a'
        responses: {'Name:': x}
        timeout: 3
      ignore_errors: true
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['rc', 'stdout', 'msg']) | items2dict }}"

    - name: creates
      expect: {command: 'false', responses: {}, creates: /etc}
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['rc', 'stdout']) | items2dict }}"
