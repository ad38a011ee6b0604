package main

import (
	"os"
	"path/filepath"
)

// cache is a folder of outcomes, as they were before normalising. The empty one keeps nothing.
type cache string

// A pair that describes its host is not kept, since the next lab's host is another.
func (c cache) keeps(p pair) bool { return c != "" && !p.fixture.Setting.SameHost }

func (c cache) file(p pair) string { return filepath.Join(string(c), p.Module+"-"+p.id()+".json") }

func (c cache) get(p pair) (o outcome, ok bool) {
	if !c.keeps(p) {
		return o, false
	}
	data, err := os.ReadFile(c.file(p))
	if err == nil {
		err = decodeJSON(data, &o)
	}
	return o, err == nil
}

func (c cache) put(b batch, outcomes map[string]outcome) error {
	for _, p := range b {
		o := outcomes[p.id()]
		if !c.keeps(p) || o.Stopped != "" {
			continue
		}
		if err := os.MkdirAll(string(c), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(c.file(p), []byte(asJSON(o)), 0o644); err != nil {
			return err
		}
	}
	return nil
}
