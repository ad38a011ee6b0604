package unsandboxed

import (
	"bytes"
	"path/filepath"
	"regexp"
)

var (
	pythonText = regexp.MustCompile(`(?s)#[^\n]*|[rRuUbB]{0,2}(?:'''(?:\\.|[^\\])*?'''|"""(?:\\.|[^\\])*?"""|'(?:\\.|[^\\'\n])*'|"(?:\\.|[^\\"\n])*")`)
	// inertLine is what is left of documentation, and of the lines that stand above it.
	inertLine = regexp.MustCompile(`(?m)^\s*(from __future__ import .*|__metaclass__ = type|[A-Z_]+\s*=[\s{}\[\]:,]*)?\s*$`)
	// buildsModule is a call of AnsibleModule or of a class named after it, or a class that extends one.
	buildsModule = regexp.MustCompile(`\b\w*Ansible\w*Module\s*\(|\bclass\s+\w+\s*\([^)]*Ansible\w*Module\b`)
	// importsHelpers is the import of a collection's module_utils, which may build it for the module.
	importsHelpers = regexp.MustCompile(`(?m)^\s*(from|import)\s+(ansible_collections\.|\.+module_utils)`)
)

// code returns Python without its comments and strings.
func code(source []byte) []byte { return pythonText.ReplaceAll(source, nil) }

// isOnlyDocumentation reports whether the file is Python that does nothing, as beside an action plugin.
func (m *Module) isOnlyDocumentation() bool {
	return filepath.Ext(m.File) == ".py" && len(bytes.TrimSpace(inertLine.ReplaceAll(code(m.source), nil))) == 0
}

// skipsItself reports whether the module is built on AnsibleModule, which stops in check mode unless the module supports that.
func (m *Module) skipsItself() bool {
	source := code(m.source)
	return m.library != nil && (buildsModule.Match(source) || importsHelpers.Match(source))
}
