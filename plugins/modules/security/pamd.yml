collection: community.general
modules:
  pamd:
    description: Change, add or remove the rules of a PAM service.
    check_mode: true
    options:
      name: {required: true, description: The service.}
      type: {required: true, choices: &types [account, -account, auth, -auth, password, -password, session, -session], description: The type of the rules to match.}
      control: {required: true, description: Their control.}
      module_path: {required: true, description: Their module.}
      state: {default: updated, choices: [absent, before, after, args_absent, args_present, updated], description: What to do at each match.}
      new_type: {choices: *types, description: The type to write.}
      new_control: {description: The control to write.}
      new_module_path: {description: The module to write.}
      module_arguments: {type: list, elements: str, description: "The arguments to write, add or remove."}
      path: {type: path, default: /etc/pam.d, description: The folder of the service files.}
      backup: {type: bool, default: false, description: Keep a dated copy of the old file.}
    required_if:
      - [state, args_present, [module_arguments]]
      - [state, args_absent, [module_arguments]]
      - [state, before, [new_control, new_type, new_module_path]]
      - [state, after, [new_control, new_type, new_module_path]]
    returns:
      change_count: How many rules were changed.
      backupdest: The copy.
    notes:
      - Other lines keep their spacing, and no dated comment is added.
    needs:
      write: [/etc/pam.d/*, /etc/authselect/*, "{path}/*"]
    examples: |
      - pamd: {name: common-password, type: password, control: requisite, module_path: pam_pwquality.so, state: args_present, module_arguments: minlen=12}
