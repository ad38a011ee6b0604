package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/wasible/wasible/sdk/value"
)

// containerSpec turns kolla_docker's options into the body of POST /containers/create.
func containerSpec(options *value.Dict) (*value.Dict, error) {
	host, err := resources(asDict(options.At("dimensions")))
	if err != nil {
		return nil, err
	}
	volumes, binds := mounts(texts(options.At("volumes")))
	host.Update(value.NewDict("NetworkMode", "host", "Binds", value.Strings(binds), "Privileged", value.Truthy(options.At("privileged")),
		"IpcMode", text(options.At("ipc_mode")), "PidMode", text(options.At("pid_mode")),
		"CapAdd", value.Strings(texts(options.At("cap_add"))), "SecurityOpt", value.Strings(texts(options.At("security_opt"))),
		"VolumesFrom", value.Strings(texts(options.At("volumes_from")))))
	if policy := options.At("restart_policy"); policy == "on-failure" {
		host.Set("RestartPolicy", value.NewDict("Name", policy, "MaximumRetryCount", options.At("restart_retries")))
	} else if policy == false { // YAML's no, from common_options
		host.Set("RestartPolicy", value.NewDict("Name", "no"))
	} else if value.Truthy(policy) {
		host.Set("RestartPolicy", value.NewDict("Name", policy))
	}

	environment := asText(options.At("environment"))
	environment.Set("KOLLA_SERVICE_NAME", strings.ReplaceAll(text(options.At("name")), "_", "-"))
	var env []string
	for name, v := range environment.All() {
		env = append(env, text(name)+"="+text(v))
	}
	spec := value.NewDict("Image", text(options.At("image")), "Env", value.Strings(env), "Labels", asText(options.At("labels")),
		"Volumes", volumes, "Tty", value.Truthy(options.At("tty")), "HostConfig", host)
	command, err := splitCommand(text(options.At("command")))
	if len(command) > 0 {
		spec.Set("Cmd", value.Strings(command))
	}
	return spec, err
}

// asText copies a dict with text for its keys and values.
func asText(v value.Value) *value.Dict {
	out := &value.Dict{}
	for key, item := range asDict(v).All() {
		out.Set(text(key), text(item))
	}
	return out
}

func mounts(wanted []string) (volumes *value.Dict, binds []string) {
	volumes = &value.Dict{}
	for _, mount := range wanted {
		switch parts := strings.Split(mount, ":"); {
		case mount == "":
		case len(parts) == 1:
			volumes.Set(mount, &value.Dict{})
		default:
			volumes.Set(parts[1], &value.Dict{})
			if len(parts) == 2 {
				mount += ":rw"
			}
			binds = append(binds, mount)
		}
	}
	return volumes, binds
}

// dimensionFields gives the HostConfig field of each dimension.
var dimensionFields = map[string]string{
	"blkio_weight": "BlkioWeight", "cpu_period": "CpuPeriod", "cpu_quota": "CpuQuota", "cpu_shares": "CpuShares",
	"cpuset_cpus": "CpusetCpus", "cpuset_mems": "CpusetMems", "kernel_memory": "KernelMemory", "mem_limit": "Memory",
	"mem_reservation": "MemoryReservation", "memswap_limit": "MemorySwap", "ulimits": "Ulimits",
}

func resources(dimensions *value.Dict) (*value.Dict, error) {
	host := &value.Dict{}
	for name, v := range dimensions.All() {
		var err error
		field := dimensionFields[text(name)]
		switch field {
		case "":
			return nil, errors.New("Unsupported dimensions: " + text(name))
		case "CpusetCpus", "CpusetMems":
			v = text(v)
		case "Ulimits":
			v, err = ulimits(asDict(v))
		default:
			v, err = quantity(v)
		}
		if err != nil {
			return nil, fmt.Errorf("the dimension %s: %w", name, err)
		}
		host.Set(field, v)
	}
	return host, nil
}

func ulimits(limits *value.Dict) (*value.List, error) {
	all := &value.List{}
	for name, limit := range limits.All() {
		soft, softErr := quantity(at(limit, "soft"))
		hard, hardErr := quantity(at(limit, "hard"))
		if err := errors.Join(softErr, hardErr); err != nil {
			return nil, err
		}
		all.Items = append(all.Items, value.NewDict("Name", name, "Soft", soft, "Hard", hard))
	}
	return all, nil
}

// quantity reads a whole number, which may have a binary unit: 512m, 2GB.
func quantity(v value.Value) (int64, error) {
	digits, shift := strings.TrimSuffix(strings.ToLower(text(v)), "b"), 0
	for i, unit := range []string{"k", "m", "g"} {
		if rest, ok := strings.CutSuffix(digits, unit); ok {
			digits, shift = rest, 10*(i+1)
			break
		}
	}
	n, err := strconv.ParseInt(digits, 10, 64-shift)
	if err != nil {
		return 0, fmt.Errorf("%s is not a whole number, with or without k, m or g", value.Repr(v))
	}
	return n << shift, nil
}

// splitCommand splits words as a shell would, and expands nothing.
func splitCommand(line string) (words []string, err error) {
	var word strings.Builder
	var quote rune
	started, escaped := false, false
	for _, c := range line + " " {
		switch {
		case escaped:
			if quote == '"' && c != '"' && c != '\\' {
				word.WriteByte('\\')
			}
			word.WriteRune(c)
			escaped = false
		case c == '\\' && quote != '\'':
			started, escaped = true, true
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			started, quote = true, c
		case quote != 0 || !unicode.IsSpace(c):
			word.WriteRune(c)
			started = true
		case started:
			words, started = append(words, word.String()), false
			word.Reset()
		}
	}
	if started {
		return nil, errors.New("the command ends inside quotes or with a backslash")
	}
	return words, nil
}
