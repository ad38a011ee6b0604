package packages

import (
	"slices"
	"strings"
)

const excluded = "All matches were filtered out by exclude filtering for argument: "

// missingPackage is an operand that dnf or yum has no package for.
type missingPackage struct {
	name   string
	filter string // dnf's words, if it has one but may not use it
}

func (p missingPackage) String() string {
	if p.filter != "" {
		return p.name + " " + p.filter
	}
	return "No package " + p.name + " available."
}

func missingPackages(text string) []missingPackage {
	var missing []missingPackage
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		switch reason, name, _ := strings.Cut(line, " for argument: "); {
		case strings.EqualFold(reason, "No match"):
			missing = append(missing, missingPackage{name: name})
		case strings.HasPrefix(reason, "All matches were filtered out"):
			missing = append(missing, missingPackage{name, line})
		case strings.HasPrefix(line, "No package ") && strings.HasSuffix(line, " available."):
			missing = append(missing, missingPackage{name: strings.TrimSuffix(line[len("No package "):], " available.")})
		}
	}
	return slices.Compact(missing)
}

// parseTransaction reads the table that dnf shows before it asks.
func parseTransaction(text string, installed []rpmPackage) []rpmChange {
	table, _, found := strings.Cut(text, "Transaction Summary")
	if !found {
		return nil
	}
	var changes []rpmChange
	var row []string
	action := ""
	remove := func(gone func(rpmPackage) bool) {
		for _, p := range filterRPMs(installed, gone) {
			changes = append(changes, rpmChange{p, true})
		}
	}
	for line := range strings.Lines(table) {
		if line[0] != ' ' {
			action, row = sectionAction(strings.TrimSpace(line)), nil
			continue
		}
		// A long name pushes the rest of its row to the next line.
		row = append(row, strings.Fields(line)...)
		switch {
		case action == "":
			row = nil
		case len(row) > 2 && row[0] == "replacing":
			remove(func(p rpmPackage) bool {
				return p.name+"."+p.arch == row[1] || len(row) > 3 && p.name == row[1] && p.arch == row[2]
			})
			row = nil
		case len(row) >= 5:
			epoch, version, release := splitVersion(row[2])
			changes = append(changes, rpmChange{rpmPackage{row[0], epoch, version, release, row[1]}, action == "Removing"})
			if action == "Upgrading" || action == "Updating" || action == "Downgrading" {
				remove(func(p rpmPackage) bool {
					return p.name == row[0] && (p.arch == row[1] || p.arch == "noarch" || row[1] == "noarch")
				})
			}
			row = nil
		}
	}
	return changes
}

// sectionAction returns the verb of a heading above packages, or "".
func sectionAction(heading string) string {
	verb, _, _ := strings.Cut(strings.TrimSuffix(heading, ":"), " ")
	lower := strings.ToLower(heading)
	if !strings.HasSuffix(heading, ":") || strings.HasSuffix(lower, "groups:") || strings.Contains(lower, "profiles") ||
		!slices.Contains([]string{"Installing", "Upgrading", "Updating", "Downgrading", "Reinstalling", "Removing"}, verb) {
		return ""
	}
	return verb
}
