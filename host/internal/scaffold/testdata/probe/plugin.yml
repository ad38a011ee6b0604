# The plugin of the protocol suite. Each folder here has it in one language.
name: probe
modules:
  describe: # returns its request
    check_mode: true
    detaches: true
    options: {word: , count: {type: int, default: 2}}
  report: # logs, warns, changes, gives two diffs, and fails
  pass_on: # hands over to describe
    needs: {handover: [describe]}
  every_op: # sends every operation and every field, and is granted none
  files: # writes, reads, lists and runs, and returns what it learnt
    options: {dir: {type: path}, data: {type: raw}}
    needs:
      write: ["{dir}/**"]
      exec: [{argv: [cat, "-", /no/such/file], query: true}]
  stream_ops: # sends every operation and field of streams, and is granted none
  talk: # hears a byte, starts TLS if it has ca_file, sends data, hears the rest, and then tries the other address
    options: {address: , other: , ca_file: , data: {type: raw}}
    needs: {connect: ["{address}"], read: ["{ca_file}"]}
filters:
  echo: {takes_undefined: true} # [args, options]
  kinds: {takes_undefined: true} # the name of each argument's type
  made: # values built in the plugin
  halve: # a float's half, or an integer's
  fail:
  crash:
  unregistered:
tests:
  echo: # whether its input is an even integer
lookups:
  echo: # the variables that its terms name
    needs: {vars: [known, missing]}
  greetings: # the first byte from each address, heard on the controller
    needs: {controller: {connect: ["127.0.0.1:*"]}}
