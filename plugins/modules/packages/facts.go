package packages

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// lister turns one manager's list of installed packages into facts.
type lister struct {
	query protocol.Op
	read  func(t *plugin.Task, answer *program.Answer) ([]*value.Dict, error)
}

func packageFacts(t *plugin.Task) error {
	listers := map[string]lister{
		"apk":    {program.Query("apk", "info", "-v"), apkFacts},
		"apt":    {dpkgQuery("*"), aptFacts},
		"pacman": {program.Query("pacman", "-Qi"), pacmanFacts},
		"rpm":    {rpmQuery("rpm", "-qa"), rpmFacts},
	}
	managers, err := wantedManagers(t, listers)
	if err != nil {
		return err
	}
	var batch program.Batch
	answers := make([]*program.Answer, len(managers))
	for i, manager := range managers {
		answers[i] = batch.Add(listers[manager].query)
	}
	batch.Send(t)
	packages, usable := &value.Dict{}, false
	for i, manager := range managers {
		if answers[i].Missing() || packages.Len() > 0 && t.String("strategy") == "first" {
			continue
		}
		found, err := listers[manager].read(t, answers[i])
		if err != nil {
			t.Warn("Failed to retrieve packages with " + manager + ": " + err.Error())
			continue
		}
		usable = true
		for _, p := range found {
			p.Set("source", manager)
			versions, _ := value.AsSlice(packages.At(p.At("name")))
			packages.Set(p.At("name"), value.NewList(append(versions, p)...))
		}
	}
	if !usable {
		return errors.New("Could not detect a supported package manager from the following list: " + value.Repr(value.Strings(managers)))
	}
	t.Set("ansible_facts", value.NewDict("packages", packages))
	return nil
}

func wantedManagers(t *plugin.Task, listers map[string]lister) ([]string, error) {
	var managers []string
	for _, wanted := range t.Strings("manager") {
		names := []string{strings.ToLower(wanted)}
		if names[0] == "auto" {
			names = []string{"apk", "apt", "pacman", "rpm"}
		}
		for _, name := range names {
			if _, ok := listers[name]; !ok {
				return nil, errors.New("Unsupported package managers requested: " + name)
			} else if !slices.Contains(managers, name) {
				managers = append(managers, name)
			}
		}
	}
	return managers, nil
}

func aptFacts(t *plugin.Task, answer *program.Answer) ([]*value.Dict, error) {
	db, err := readDpkg(answer)
	if err != nil {
		return nil, err
	}
	installed := slices.DeleteFunc(db.packages, func(p debPackage) bool { return !p.unpacked() })
	var names []string
	for _, p := range installed {
		names = append(names, p.name)
	}
	var batch program.Batch
	indexes, versions := batch.Add(policyQuery("", nil)), batch.Add(policyQuery("", names))
	batch.Send(t)
	origins, policies := parseOrigins(string(indexes.Stdout)), parsePolicies(string(versions.Stdout))
	var facts []*value.Dict
	for _, p := range installed {
		origin := ""
		if policy := policies[p.name]; policy != nil {
			if i := slices.IndexFunc(policy.versions, func(v aptVersion) bool { return v.installed }); i >= 0 {
				origin = origins[policy.versions[i].source]
			}
		}
		facts = append(facts, value.NewDict("name", p.name, "version", p.version, "arch", p.arch, "category", p.section, "origin", origin))
	}
	return facts, nil
}

func rpmFacts(_ *plugin.Task, answer *program.Answer) ([]*value.Dict, error) {
	packages, err := readRPMs(answer)
	var facts []*value.Dict
	for _, p := range packages {
		fact := value.NewDict("name", p.name, "version", p.version, "release", p.release, "epoch", nil, "arch", nil)
		if epoch, err := strconv.Atoi(p.epoch); err == nil {
			fact.Set("epoch", epoch)
		}
		if p.arch != "" {
			fact.Set("arch", p.arch)
		}
		facts = append(facts, fact)
	}
	return facts, err
}

func pacmanFacts(_ *plugin.Task, answer *program.Answer) ([]*value.Dict, error) {
	text, err := answer.Text()
	var facts []*value.Dict
	for record := range strings.SplitSeq(text, "\n\n") {
		fields := map[string]string{}
		for line := range strings.Lines(record) {
			if key, v, ok := strings.Cut(line, " : "); ok {
				fields[strings.TrimSpace(key)] = strings.TrimSpace(v)
			}
		}
		if fields["Name"] == "" {
			continue
		}
		fact := value.NewDict("name", fields["Name"], "version", fields["Version"], "arch", fields["Architecture"], "provides", nil)
		if provides := strings.Fields(fields["Provides"]); fields["Provides"] != "None" {
			for i := range provides {
				provides[i], _, _ = strings.Cut(provides[i], "=")
			}
			fact.Set("provides", provides)
		}
		facts = append(facts, fact)
	}
	return facts, err
}

func apkFacts(_ *plugin.Task, answer *program.Answer) ([]*value.Dict, error) {
	text, err := answer.Text()
	var facts []*value.Dict
	for _, parts := range rows(text, "-", 3) { // NAME-VERSION-rRELEASE
		n := len(parts)
		facts = append(facts, value.NewDict("name", strings.Join(parts[:n-2], "-"), "version", parts[n-2], "release", parts[n-1]))
	}
	return facts, err
}
