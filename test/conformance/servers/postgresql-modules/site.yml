- hosts: node1
  gather_facts: false
  become: true
  become_user: postgres
  collections: [community.postgresql]
  vars: {round: '1', ansible_pipelining: true}
  tasks:
    - postgresql_ping: {login_db: postgres}
      tags: checked
    - postgresql_ping: {login_db: postgres, login_port: 1}
    - postgresql_user: {name: m_group, role_attr_flags: NOLOGIN, comment: "it's a \\ group"}
    - postgresql_user: {name: m_ann, password: "p'é\\ß", expires: "2040-01-31", configuration: {work_mem: 9MB}}
    - name: The same password
      postgresql_user: {name: m_ann, password: "p'é\\ß", expires: "2040-01-31", configuration: {work_mem: 9MB}}
      tags: checked
    - postgresql_user: {name: "m_bob{{ round }}", password: md5f2b3b2a4ba4e7c8e9d2a0e6b7c1d3e4f, expires: infinity, role_attr_flags: SUPERUSER}
      tags: checked
    - postgresql_membership: {login_db: postgres, groups: m_group, target_roles: [m_ann, m_bob1], state: "{{ 'present' if round == '1' else 'absent' }}"}
      tags: checked
    - postgresql_tablespace: {login_db: postgres, name: m_space, location: /srv/pg-all/space, owner: m_ann, set: {random_page_cost: "{{ round }}"}}
      tags: checked
    - postgresql_db: {name: "m{{ round }}", owner: m_ann, conn_limit: "20", comment: first}
      tags: checked
    - postgresql_schema: {login_db: m1, name: "{{ 's' * round | int }}", comment: é}
      tags: checked
    - postgresql_table: {login_db: m1, name: "s.{{ 't' * round | int }}", columns: [id int primary key, name text], owner: m_ann}
      tags: checked
    - postgresql_idx: {login_db: m1, name: "i{{ round }}", table: t, schema: s, columns: name, cond: id > 0}
      tags: checked
    - postgresql_sequence: {login_db: m1, name: q, schema: s, increment: "{{ round }}", maxvalue: 99}
      tags: checked
    - postgresql_copy: {login_db: m1, copy_from: /srv/pg-all/in.csv, dst: s.t, options: {format: csv}}
      tags: checked
    - postgresql_script: {login_db: m1, path: /srv/pg-all/script.sql, positional_args: ["'; --"]}
    - postgresql_query: {login_db: m1, query: "insert into s.t values (%(id)s + 5, %(name)s) returning *", named_args: {id: "{{ round }}", name: 100%}}
      tags: checked
    - name: Types
      postgresql_query:
        login_db: m1
        query: >-
          select %s::int[] a, %s b, %s c, 1.50 d, '1 day 02:00'::interval e, '2020-01-02 03:04:05+00'::timestamptz f, '2020-01-02'::date g,
          '{"a": [1]}'::jsonb h, '10.0.0.1'::inet i, 9007199254740993 j
        positional_args: [[1, 2], true, null]
    - name: Over TLS, as a user with an odd password
      postgresql_query:
        {login_db: m1, login_host: 127.0.0.1, login_user: m_ann, login_password: "p'é\\ß", ssl_mode: verify-ca, ca_cert: /etc/ssl/certs/ssl-cert-snakeoil.pem,
         connect_params: {application_name: x y}, query: "select ssl, current_setting('application_name') from pg_stat_ssl where pid = pg_backend_pid()"}
    - postgresql_query: {login_db: m1, query: vacuum s.t, autocommit: true, encoding: latin1}
    - postgresql_query: {login_db: m1, query: [delete from s.t, select nope from s.t]}
      ignore_errors: true
    - postgresql_privs: {login_db: m1, roles: m_group, schema: s, objs: t, privs: "{{ 'SELECT' if round == '1' else 'ALL' }}", grant_option: true}
      tags: checked
    - postgresql_privs: {login_db: m1, roles: m_group, schema: s, type: default_privs, objs: TABLES, privs: SELECT}
    - postgresql_privs: {login_db: m1, roles: PUBLIC, type: database, privs: CONNECT, state: absent}
    - postgresql_privs: {login_db: m1, roles: m_group, objs: absent, privs: SELECT}
      ignore_errors: true
    - postgresql_owner: {login_db: m1, obj_type: schema, obj_name: s, new_owner: "{{ 'm_ann' if round == '1' else 'm_group' }}"}
      tags: checked
    - postgresql_ext: {login_db: m1, name: "{{ 'hstore' if round == '1' else 'citext' }}"}
      tags: checked
    - postgresql_publication: {login_db: m1, name: "p{{ round }}", tables: [s.t], parameters: {publish: insert}}
      tags: checked
    - postgresql_subscription: {login_db: m1, name: absent, state: absent}
    - postgresql_slot: {login_db: m1, name: "m_slot{{ round }}"}
      tags: checked
    - postgresql_set: {login_db: m1, name: log_min_duration_statement, value: "{{ round }}min"}
      tags: checked
    - postgresql_alter_system: {login_db: m1, param: maintenance_work_mem, value: "{{ round }}00MB"}
      tags: checked
    - postgresql_user_obj_stat_info: {login_db: m1, filter: functions}
    - postgresql_info: {login_db: m1}
      register: info
      no_log: true
    - debug: {msg: "{{ [info.version.major, info.roles.m_ann, info.roles.m_bob1, info.settings.work_mem, info.databases.m1.extensions, info.tablespaces.m_space] }}"}
    - postgresql_copy: {login_db: m1, copy_to: /srv/pg-all/out.csv, src: select * from s.t order by 1, options: {format: csv}}
    - postgresql_db: {name: m1, state: dump, target: /srv/pg-all/m1.sql.gz}
      no_log: true
    - postgresql_db: {name: m_copy}
    - postgresql_db: {name: m_copy, state: restore, target: /srv/pg-all/m1.sql.gz}
    - postgresql_db: {name: m1, state: dump, target: /srv/pg-all/m1.pgc}
    - postgresql_user: {name: m_ann, state: absent, fail_on_user: false}
