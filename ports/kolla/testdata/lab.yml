- hosts: node1
  gather_facts: false
  become: true
  vars:
    image: "{{ registry }}/tiny:1"
    common: {auth_username: ops, auth_password: s3cret, auth_registry: "{{ registry }}", environment: {A: common, B: common}}
    container: &container
      common_options: "{{ common }}"
      name: my_service
      image: "{{ image }}"
      command: /missing 'two words'
      environment: {A: own, EMPTY: }
      labels: {BOOTSTRAP: }
      volumes: ["data:/data", "/etc/hostname:/name:ro", /scratch, ""]
      cap_add: [NET_ADMIN]
      restart_policy: no
      dimensions: {ulimits: {nofile: {soft: 512, hard: 1024}}}
  tasks:
    - block:
        # Unpacked, not installed, so that the host is left as it was.
        - name: Start dockerd
          shell: |
            set -e
            mkdir /opt/dockerd && cd /opt/dockerd
            apt-get -qq update && apt-get -qq download docker.io containerd runc
            for deb in *.deb; do dpkg -x "$deb" .; done
            ln -s "$PWD/usr/bin/docker" /usr/local/bin/docker
            systemd-run --unit lab-dockerd --service-type notify -E "PATH=$PWD/usr/bin:$PWD/usr/sbin:$PATH" usr/sbin/dockerd \
              --data-root "$PWD/data" --storage-driver vfs --iptables=false --bridge none --insecure-registry {{ registry }}

        - name: Volumes and images change once
          kolla_docker: {action: "{{ item }}", name: data, image: "{{ image }}", common_options: "{{ common }}"}
          loop: [create_volume, create_volume, ensure_image, ensure_image, pull_image, remove_image, remove_image, pull_image]
          register: done
          failed_when: false
        - assert:
            that: done.results | map(attribute='changed') | list == [true, false, true, false, false, true, false, true]
            fail_msg: "got {{ done }}"
        - assert:
            that: done.results | selectattr('msg', 'defined') | list == []
            fail_msg: "got {{ done }}"
        - kolla_docker: {action: pull_image, image: "{{ image }}"}
          register: anonymous
          failed_when: "'no basic auth credentials' not in anonymous.msg"
        - kolla_docker: {action: pull_image, image: "{{ registry }}/tiny:2", common_options: "{{ common }}"}
          register: unknown
          failed_when: "'The requested image does not exist' not in unknown.msg"

        - name: A container is created, though it cannot start
          kolla_docker: {<<: *container, action: start_container}
          register: started
          failed_when: not (started.changed and 'Docker answered' in started.msg)
        - kolla_docker: {action: get_container_env, name: my_service}
          register: env
          failed_when: "[env.A, env.B, env.EMPTY, env.KOLLA_SERVICE_NAME] != ['own', 'common', '', 'my-service']"
        - kolla_docker: {action: get_container_state, name: my_service}
          register: state
          failed_when: state.Status != 'created'
        - command: docker inspect my_service
          register: inspected
        - assert:
            that:
              - made.Path == '/missing' and made.Args == ['two words']
              - "made.Config.Labels == {'BOOTSTRAP': '', 'inherited': '1'}"
              - made.Config.Volumes | sort == ['/data', '/name', '/scratch']
              - made.HostConfig.Binds == ['data:/data:rw', '/etc/hostname:/name:ro']
              - made.HostConfig.NetworkMode == 'host' and made.HostConfig.RestartPolicy.Name == 'no'
              - "made.HostConfig.Ulimits == [{'Name': 'nofile', 'Soft': 512, 'Hard': 1024}]"
          vars:
            made: "{{ (inspected.stdout | from_json)[0] }}"
        - kolla_docker: {action: compare_image, name: my_service, image: "{{ item.image }}"}
          loop: [{image: "{{ image }}", differs: false}, {image: other, differs: true}]
          register: compared
          failed_when: compared.result != item.differs
        - kolla_docker: {<<: *container, action: compare_container}
          register: compared
          failed_when: not compared.result
        - kolla_container_facts: {api_version: "1.41"}
          register: facts
          failed_when: facts._containers != []
        - kolla_toolbox: {module_name: ping}
          register: toolbox
          failed_when: toolbox.msg != 'kolla_toolbox container is not running.'
        - kolla_docker: {action: remove_volume, name: data}
          register: busy
          failed_when: "'in use' not in busy.msg"

        - name: A container that differs is replaced
          kolla_docker: {<<: *container, action: recreate_or_restart_container, environment: {A: new}}
          register: started
          failed_when: "'Docker answered' not in started.msg"
        - kolla_docker: {action: get_container_env, name: my_service}
          register: env
          failed_when: env.A != 'new'
        - kolla_docker: {action: "{{ item.action }}", name: "{{ item.name }}"}
          loop:
            - {action: stop_container, name: my_service, changes: false}
            - {action: stop_and_remove_container, name: my_service, changes: true}
            - {action: remove_container, name: my_service, changes: false}
            - {action: remove_volume, name: data, changes: true}
            - {action: remove_volume, name: data, changes: false}
          register: done
          failed_when: done.msg is defined or done.changed != item.changes

        - name: Merging changes a file for its content, then for its mode, then not at all
          merge_configs: {sources: [first.conf, /missing.conf, second.conf], dest: /opt/dockerd/merged.conf, mode: "{{ item }}", owner: deploy}
          loop: ["0600", "0660", "0660"]
          register: done
        - merge_yaml: {sources: [list.yml, list.yml], dest: /opt/dockerd/merged.yml, extend_lists: true}
        - command: cat /opt/dockerd/merged.conf /opt/dockerd/merged.yml
          register: merged
        - assert:
            that:
              - done.results | map(attribute='changed') | list == [true, true, false]
              - done.results[2].mode == '0660' and done.results[2].owner == 'deploy'
              - "merged.stdout_lines == ['[a]', 'x = 2', 'host = node1', '', 'a: x', 'z:', '  b:', '  - 1', '  - 1', '  c: true']"
      always:
        - shell: systemctl stop lab-dockerd; umount /opt/dockerd/data; rm -rf /opt/dockerd /usr/local/bin/docker
