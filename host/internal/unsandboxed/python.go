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
	// takesArguments is the import of AnsibleModule, or of helpers that may wrap it.
	takesArguments = regexp.MustCompile(`\b\w*Ansible\w*Module\b|(?m:^\s*(from|import)\s+(\S*module_utils\.basic|ansible_collections\.|\.+module_utils))`)
)

// code returns Python without its comments and strings.
func code(source []byte) []byte { return pythonText.ReplaceAll(source, nil) }

// isOnlyDocumentation reports whether the file is Python that does nothing, as beside an action plugin.
func (m *Module) isOnlyDocumentation() bool {
	return filepath.Ext(m.File) == ".py" && len(bytes.TrimSpace(inertLine.ReplaceAll(code(m.source), nil))) == 0
}

// skipsItself reports whether the module is built on AnsibleModule, which stops in check mode unless the module supports that.
func (m *Module) skipsItself() bool { return m.library != nil && takesArguments.Match(code(m.source)) }
