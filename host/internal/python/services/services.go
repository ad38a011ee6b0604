// Package services knows what the plugins for secret stores and clouds need on the controller, which Python cannot declare.
// It only proposes: the operator approves, and the gate holds a plugin to what the lock then says.
//
//   - services.go: a proposal. known.go: the plugins. kubeconfig.go: what that file names.
//   - values.go: the values that a project gives an option, as far as they can be told without a run.
package services

import (
	"cmp"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// Project is what a survey has seen. Its zero value has seen nothing.
type Project struct {
	Calls     map[lock.Entry][]Call
	Variables []*value.Dict
	// Setting returns SECTION.KEY of ansible.cfg, or "".
	Setting func(name string) string
}

// A Call is one use of a plugin.
type Call struct {
	Arguments string      // of a lookup, as written
	Settings  *value.Dict // of an inventory source
}

// Proposal is what a plugin needs beyond the default for its kind.
type Proposal struct {
	protocol.ControllerNeeds
	// NoAddress, if the plugin needs one that could not be found, says how to give it.
	NoAddress string
}

// GivesSecrets reports whether what a plugin returns is to be kept as a vault's content is.
func GivesSecrets(key lock.Entry) bool { return find(key).givesSecrets }

// Propose is empty for a plugin that is not known.
func (p Project) Propose(key lock.Entry, documentation *value.Dict) Proposal {
	var proposal Proposal
	known := find(key)
	if known.propose == nil {
		return proposal
	}
	calls := p.Calls[key]
	if len(calls) == 0 {
		calls = []Call{{}}
	}
	options, _ := documentation.At("options").(*value.Dict)
	for _, call := range calls {
		known.propose(&use{project: p, call: call, options: options, Proposal: &proposal})
	}
	return proposal
}

// A use adds the needs of one call to a proposal.
type use struct {
	*Proposal
	project Project
	call    Call
	options *value.Dict // as documented
}

func add(list *[]string, items ...string) {
	for _, item := range items {
		if item != "" && !slices.Contains(*list, item) {
			*list = append(*list, item)
		}
	}
}

func (u *use) env(names string) { add(&u.Env, strings.Fields(names)...) }

func (u *use) run(isQuery bool, argv ...string) {
	if !slices.ContainsFunc(u.Exec, func(known protocol.Command) bool { return slices.Equal(known.Argv, argv) }) {
		u.Exec = append(u.Exec, protocol.Command{Argv: argv, Query: isQuery})
	}
}

// connect reports whether any of the URLs has an address.
func (u *use) connect(urls ...string) (found bool) {
	for _, text := range urls {
		address := addressOf(text)
		add(&u.Connect, address)
		found = found || address != ""
	}
	return found
}

// addressOf leaves out a URL's user and path, which may be secret.
func addressOf(text string) string {
	if isOption(text) {
		return text
	}
	parsed, err := url.Parse(text)
	if err != nil || parsed.Hostname() == "" {
		return ""
	}
	port := cmp.Or(parsed.Port(), map[string]string{"http": "80", "https": "443"}[parsed.Scheme])
	if port == "" {
		return ""
	}
	return net.JoinHostPort(strings.ToLower(parsed.Hostname()), port)
}

func isOption(pattern string) bool { return strings.HasPrefix(pattern, "{") }

// files adds paths, each with an ending such as "/**".
func files(list *[]string, ending string, paths ...string) {
	for _, path := range paths {
		if pattern := portable(path); pattern != "" {
			add(list, pattern+ending)
		}
	}
}

// portable words a path so that the lock holds for others too. It is empty for one in the project, which the default covers.
func portable(path string) string {
	if isOption(path) || strings.HasPrefix(path, "~/") {
		return path
	}
	absolute, _ := filepath.Abs(path) // it fails only if there is no working folder, and so no project
	here, _ := os.Getwd()
	home, _ := os.UserHomeDir()
	if strings.HasPrefix(absolute+"/", here+"/") && here != home {
		return ""
	}
	if rest, isBelow := strings.CutPrefix(absolute, home+"/"); isBelow && home != "" {
		return "~/" + rest
	}
	return absolute
}

// web adds what Python's HTTP libraries take from the environment. Were a proxy hidden from them, they would go round it unasked.
func (u *use) web() {
	const proxies, authorities = "HTTP_PROXY HTTPS_PROXY ALL_PROXY http_proxy https_proxy all_proxy", "REQUESTS_CA_BUNDLE CURL_CA_BUNDLE SSL_CERT_FILE"
	u.env(proxies + " NO_PROXY no_proxy SSL_CERT_DIR " + authorities)
	u.connect(inEnvironment(proxies)...)
	files(&u.Read, "", inEnvironment(authorities)...)
}
