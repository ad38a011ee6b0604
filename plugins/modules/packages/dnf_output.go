package packages

import (
	"slices"
	"strings"
)

// missingNames finds the operands that dnf or yum has no package for.
func missingNames(text string) []string {
	var names []string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if reason, name, found := strings.Cut(line, " for argument: "); found &&
			(strings.EqualFold(reason, "No match") || strings.HasPrefix(reason, "All matches were filtered out")) {
			names = append(names, name)
		} else if name, found := strings.CutPrefix(line, "No package "); found && strings.HasSuffix(name, " available.") {
			names = append(names, strings.TrimSuffix(name, " available."))
		}
	}
	return slices.Compact(names)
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
		switch row = append(row, strings.Fields(line)...); {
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
