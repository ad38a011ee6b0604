package packages

import (
	"cmp"
	"strings"
)

func cutLast(s, separator string) (before, after string, found bool) {
	i := strings.LastIndex(s, separator)
	if i < 0 {
		return s, "", false
	}
	return s[:i], s[i+len(separator):], true
}

func filterRPMs(packages []rpmPackage, keep func(rpmPackage) bool) []rpmPackage {
	var kept []rpmPackage
	for _, p := range packages {
		if keep(p) {
			kept = append(kept, p)
		}
	}
	return kept
}

// mayBeRPMName is false for what can only be a capability or a file.
func mayBeRPMName(spec string) bool { return !strings.ContainsAny(spec, "(/<=> ") }

// rpmForms returns the readings of spec in the order that dnf(8) tries them: NAME-VERSION-RELEASE.ARCH,
// NAME.ARCH, NAME, NAME-VERSION-RELEASE and NAME-VERSION. A part that is empty matches anything.
func rpmForms(spec string) []rpmPackage {
	var forms []rpmPackage
	add := func(text, arch string, dashes int) {
		form, found := rpmPackage{name: text, arch: arch}, true
		if dashes == 2 {
			form.name, form.release, found = cutLast(form.name, "-")
			found = found && form.release != ""
		}
		if dashes > 0 && found {
			form.name, form.version, found = cutLast(form.name, "-")
			if epoch, version, hasEpoch := strings.Cut(form.version, ":"); hasEpoch {
				form.epoch, form.version = epoch, version
			}
			found = found && form.version != ""
		}
		if found && form.name != "" {
			forms = append(forms, form)
		}
	}
	if rest, arch, _ := cutLast(spec, "."); arch != "" && !strings.Contains(arch, "-") {
		add(rest, arch, 2)
		add(rest, arch, 0)
	}
	add(spec, "", 0)
	add(spec, "", 2)
	add(spec, "", 1)
	return forms
}

func (p rpmPackage) fits(form rpmPackage) bool {
	part := func(pattern, text string) bool { return pattern == "" || globMatch(pattern, text) }
	return part(form.name, p.name) && part(form.epoch, cmp.Or(p.epoch, "0")) && part(form.version, p.version) &&
		part(form.release, p.release) && part(form.arch, p.arch)
}

// formOf returns the first reading of spec that fits any of the packages, or nil.
func formOf(spec string, packages []rpmPackage) func(rpmPackage) bool {
	if !mayBeRPMName(spec) {
		return nil
	}
	var readings []func(rpmPackage) bool
	for _, form := range rpmForms(spec) {
		readings = append(readings, func(p rpmPackage) bool { return p.fits(form) })
	}
	if isGlob(spec) { // a wildcard may also span the parts
		readings = append(readings, func(p rpmPackage) bool {
			if strings.Contains(spec, ":") {
				return globMatch(spec, p.name+"-"+p.evr()+"."+p.arch)
			}
			return globMatch(spec, p.name+"-"+p.version+"-"+p.release+"."+p.arch)
		})
	}
	for _, reading := range readings {
		if len(filterRPMs(packages, reading)) > 0 {
			return reading
		}
	}
	return nil
}

func selectRPMs(spec string, packages []rpmPackage) []rpmPackage {
	if reading := formOf(spec, packages); reading != nil {
		return filterRPMs(packages, reading)
	}
	return nil
}
