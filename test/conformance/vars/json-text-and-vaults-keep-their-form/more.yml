loaded: "{{ d.a }}x"
