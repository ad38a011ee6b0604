- hosts: node1
  gather_facts: false
  tasks:
    - apt: {name: hello, update_cache: true}
      changed_when: false
    - apt: {name: "{{ item }}", state: absent}
      loop: ["hello:", "hello:any"]
    - apt: {name: "{{ item.0 }}", state: "{{ item.1 }}"}
      loop: [["hello:any", present], ["hello:any", latest], ["hello:", present]]
      ignore_errors: true
    - name: It is still there to remove
      apt: {name: hello, state: absent}
