package config

// pluginSettings belong to Ansible's plugins, which have no constants. Each is
// named for its plugin and option. Some repeat a core setting with more sources.
var pluginSettings = []setting{
	{"SSH_ARGS", text, "-C -o ControlMaster=auto -o ControlPersist=60s", "ANSIBLE_SSH_ARGS", "ssh_connection.ssh_args"},
	{"SSH_COMMON_ARGS", text, "", "ANSIBLE_SSH_COMMON_ARGS", "ssh_connection.ssh_common_args"},
	{"SSH_EXTRA_ARGS", text, "", "ANSIBLE_SSH_EXTRA_ARGS", "ssh_connection.ssh_extra_args"},
	{"SSH_EXECUTABLE", text, "ssh", "ANSIBLE_SSH_EXECUTABLE", "ssh_connection.ssh_executable"},
	{"SSH_HOST_KEY_CHECKING", boolean, "true", "ANSIBLE_HOST_KEY_CHECKING ANSIBLE_SSH_HOST_KEY_CHECKING", "host_key_checking ssh_connection.host_key_checking"},
	{"SSH_PIPELINING", boolean, "false", "ANSIBLE_PIPELINING ANSIBLE_SSH_PIPELINING", "pipelining connection.pipelining ssh_connection.pipelining"},
	{"SSH_PKCS11_PROVIDER", text, "", "ANSIBLE_PKCS11_PROVIDER", "ssh_connection.pkcs11_provider"},
	{"SSH_RETRIES", integer, "0", "ANSIBLE_SSH_RETRIES", "connection.retries ssh_connection.retries"},
	{"SSH_TIMEOUT", integer, "10", "ANSIBLE_TIMEOUT ANSIBLE_SSH_TIMEOUT", "timeout ssh_connection.timeout"},
	{"SSH_TRANSFER_METHOD", text, unset, "ANSIBLE_SSH_TRANSFER_METHOD", "ssh_connection.transfer_method"},
	{"SSH_USE_TTY", boolean, "true", "ANSIBLE_SSH_USETTY", "ssh_connection.usetty"},

	{"CHROOT_EXE", text, "chroot", "ANSIBLE_CHROOT_EXE", "chroot_connection.exe"},
	{"CHROOT_DISABLE_ROOT_CHECK", boolean, "false", "ANSIBLE_CHROOT_DISABLE_ROOT_CHECK", "chroot_connection.disable_root_check"},
	{"DOCKER_EXTRA_ARGS", text, "", "", "docker_connection.extra_cli_args"},
	{"DOCKER_PRIVILEGED", boolean, "false", "ANSIBLE_DOCKER_PRIVILEGED", "docker_connection.privileged"},
	{"DOCKER_TIMEOUT", integer, "10", "ANSIBLE_TIMEOUT ANSIBLE_DOCKER_TIMEOUT", "timeout docker_connection.timeout"},
	{"DOCKER_WORKING_DIR", text, "", "ANSIBLE_DOCKER_WORKING_DIR", "docker_connection.working_dir"},
	{"PODMAN_EXECUTABLE", text, "podman", "ANSIBLE_PODMAN_EXECUTABLE", "podman_executable"},
	{"PODMAN_EXTRA_ARGS", text, "", "ANSIBLE_PODMAN_EXTRA_ARGS", "podman_extra_args"},
	{"PODMAN_TIMEOUT", integer, "0", "ANSIBLE_PODMAN_TIMEOUT", "podman_timeout"},

	{"SUDO_USER", text, "root", "ANSIBLE_BECOME_USER ANSIBLE_SUDO_USER", "privilege_escalation.become_user sudo_become_plugin.user"},
	{"SUDO_EXE", text, "sudo", "ANSIBLE_BECOME_EXE ANSIBLE_SUDO_EXE", "privilege_escalation.become_exe sudo_become_plugin.executable"},
	{"SUDO_FLAGS", text, "-H -S -n", "ANSIBLE_BECOME_FLAGS ANSIBLE_SUDO_FLAGS", "privilege_escalation.become_flags sudo_become_plugin.flags"},
	{"SUDO_PASS", password, unset, "ANSIBLE_BECOME_PASS ANSIBLE_SUDO_PASS", "sudo_become_plugin.password"},
	{"SU_USER", text, "root", "ANSIBLE_BECOME_USER ANSIBLE_SU_USER", "privilege_escalation.become_user su_become_plugin.user"},
	{"SU_EXE", text, "su", "ANSIBLE_BECOME_EXE ANSIBLE_SU_EXE", "privilege_escalation.become_exe su_become_plugin.executable"},
	{"SU_FLAGS", text, "", "ANSIBLE_BECOME_FLAGS ANSIBLE_SU_FLAGS", "privilege_escalation.become_flags su_become_plugin.flags"},
	{"SU_PASS", password, unset, "ANSIBLE_BECOME_PASS ANSIBLE_SU_PASS", "su_become_plugin.password"},

	{"SHELL_REMOTE_TMP", text, "~/.ansible/tmp", "ANSIBLE_REMOTE_TEMP ANSIBLE_REMOTE_TMP", "remote_tmp"},
	{"SHELL_ASYNC_DIR", text, "~/.ansible_async", "ANSIBLE_ASYNC_DIR", "async_dir"},

	{"CALLBACK_CHECK_MODE_MARKERS", boolean, "false", "ANSIBLE_CHECK_MODE_MARKERS", "check_mode_markers"},
	{"CALLBACK_DISPLAY_FAILED_STDERR", boolean, "false", "ANSIBLE_DISPLAY_FAILED_STDERR", "display_failed_stderr"},
	{"CALLBACK_DISPLAY_OK_HOSTS", boolean, "true", "ANSIBLE_DISPLAY_OK_HOSTS", "display_ok_hosts"},
	{"CALLBACK_RESULT_FORMAT", text, "json", "ANSIBLE_CALLBACK_RESULT_FORMAT", "callback_result_format"},
	{"CALLBACK_PRETTY_RESULTS", boolean, unset, "ANSIBLE_CALLBACK_FORMAT_PRETTY", "callback_format_pretty"},
	{"CALLBACK_SHOW_PER_HOST_START", boolean, "false", "ANSIBLE_SHOW_PER_HOST_START", "show_per_host_start"},
	{"CALLBACK_SHOW_TASK_PATH_ON_FAILURE", boolean, "false", "ANSIBLE_SHOW_TASK_PATH_ON_FAILURE", "show_task_path_on_failure"},
	// The name that callbacks_enabled had before Ansible 2.11.
	{"CALLBACK_WHITELIST", list, "", "ANSIBLE_CALLBACK_WHITELIST", "callback_whitelist"},

	{"LOOKUP_URL_AGENT", text, unset, "ANSIBLE_LOOKUP_URL_AGENT", "url_lookup.agent"},
	{"LOOKUP_URL_CA_PATH", text, unset, "ANSIBLE_LOOKUP_URL_CA_PATH", "url_lookup.ca_path"},
	{"LOOKUP_URL_CIPHERS", text, unset, "ANSIBLE_LOOKUP_URL_CIPHERS", "url_lookup.ciphers"},
	{"LOOKUP_URL_FOLLOW_REDIRECTS", text, unset, "ANSIBLE_LOOKUP_URL_FOLLOW_REDIRECTS", "url_lookup.follow_redirects"},
	{"LOOKUP_URL_FORCE", boolean, unset, "ANSIBLE_LOOKUP_URL_FORCE", "url_lookup.force"},
	{"LOOKUP_URL_FORCE_BASIC_AUTH", boolean, unset, "ANSIBLE_LOOKUP_URL_FORCE_BASIC_AUTH", "url_lookup.force_basic_auth"},
	{"LOOKUP_URL_TIMEOUT", text, unset, "ANSIBLE_LOOKUP_URL_TIMEOUT", "url_lookup.timeout"},
	{"LOOKUP_URL_UNIX_SOCKET", text, unset, "ANSIBLE_LOOKUP_URL_UNIX_SOCKET", "url_lookup.unix_socket"},
	{"LOOKUP_URL_UNREDIR_HEADERS", list, unset, "ANSIBLE_LOOKUP_URL_UNREDIR_HEADERS", "url_lookup.unredirected_headers"},
	{"LOOKUP_URL_USE_GSSAPI", boolean, unset, "ANSIBLE_LOOKUP_URL_USE_GSSAPI", "url_lookup.use_gssapi"},
	{"LOOKUP_URL_USE_NETRC", boolean, unset, "ANSIBLE_LOOKUP_URL_USE_NETRC", "url_lookup.use_netrc"},

	{"JSON_INDENT", integer, "4", "ANSIBLE_JSON_INDENT", "json_indent"},

	{"PROFILE_TASKS_DATETIME_FORMAT", text, unset, "PROFILE_TASKS_DATETIME_FORMAT", "callback_profile_tasks.datetime_format"},
	{"PROFILE_TASKS_OUTPUT_LIMIT", text, "20", "PROFILE_TASKS_TASK_OUTPUT_LIMIT", "callback_profile_tasks.task_output_limit"},
	{"PROFILE_TASKS_SORT_ORDER", text, "descending", "PROFILE_TASKS_SORT_ORDER", "callback_profile_tasks.sort_order"},
	{"PROFILE_TASKS_SUMMARY_ONLY", boolean, "false", "PROFILE_TASKS_SUMMARY_ONLY", "callback_profile_tasks.summary_only"},

	{"JUNIT_FAIL_ON_CHANGE", boolean, "false", "JUNIT_FAIL_ON_CHANGE", ""},
	{"JUNIT_FAIL_ON_IGNORE", boolean, "false", "JUNIT_FAIL_ON_IGNORE", ""},
	{"JUNIT_HIDE_TASK_ARGUMENTS", boolean, "false", "JUNIT_HIDE_TASK_ARGUMENTS", ""},
	{"JUNIT_INCLUDE_SETUP_TASKS_IN_REPORT", boolean, "true", "JUNIT_INCLUDE_SETUP_TASKS_IN_REPORT", ""},
	{"JUNIT_OUTPUT_DIR", path, "~/.ansible.log", "JUNIT_OUTPUT_DIR", ""},
	{"JUNIT_REPLACE_OUT_OF_TREE_PATH", text, unset, "JUNIT_REPLACE_OUT_OF_TREE_PATH", ""},
	{"JUNIT_TASK_CLASS", boolean, "false", "JUNIT_TASK_CLASS", ""},
	{"JUNIT_TASK_RELATIVE_PATH", text, unset, "JUNIT_TASK_RELATIVE_PATH", ""},
	{"JUNIT_TEST_CASE_PREFIX", text, "", "JUNIT_TEST_CASE_PREFIX", ""},

	// Unlike CACHE_PLUGIN_PREFIX, the prefix of jsonfile's file names is empty by default.
	{"JSONFILE_PREFIX", text, "", "ANSIBLE_CACHE_PLUGIN_PREFIX", "fact_caching_prefix"},

	{"INVENTORY_USE_EXTRA_VARS", boolean, "false", "ANSIBLE_INVENTORY_USE_EXTRA_VARS", "inventory_plugins.use_extra_vars"},
}
