z: {b: [{{ 1 }}], c: yes}
a: x
