name: keeper
modules:
  keep:
    check_mode: true
    options: {path: {type: path, required: true}, content: {}, src: {}, fault: {}}
    needs: {write: ["{path}"], render: [src]}
filters:
  twice: {pure: true}
tests:
  blank: {pure: true}
lookups:
  peek:
    needs: {controller: {read: ["/**"]}}
