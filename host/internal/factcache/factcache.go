// Package factcache keeps hosts' facts between runs, in the files of Ansible's jsonfile plugin.
package factcache

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/wasible/wasible/host/internal/atomicfile"
	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/internal/pyjson"
	"github.com/wasible/wasible/sdk/value"
)

// Cache is a folder of facts. A nil Cache keeps nothing.
type Cache struct {
	dir, prefix string
	timeout     time.Duration // 0 never expires
	warn        func(string)
	cleared     sync.Map // hosts whose file must not be read, even if it could not be removed
}

// Open returns the cache that the settings name.
func Open(settings *config.Config, warn func(string)) (*Cache, error) {
	switch plugin := settings.String("CACHE_PLUGIN"); fqcn.Short(plugin) {
	case "memory":
		return nil, nil
	case "jsonfile":
	default:
		return nil, fmt.Errorf("the fact cache '%s' is not supported: wasible has memory and jsonfile", plugin)
	}
	cache := &Cache{
		dir: settings.String("CACHE_PLUGIN_CONNECTION"), prefix: settings.String("JSONFILE_PREFIX"),
		timeout: time.Duration(settings.Int("CACHE_PLUGIN_TIMEOUT")) * time.Second, warn: warn,
	}
	if cache.dir == "" {
		return nil, errors.New("the jsonfile fact cache requires fact_caching_connection to name a folder")
	}
	return cache, nil
}

func (c *Cache) path(host string) string {
	// A host's name may come from add_host, and so from a managed host.
	return filepath.Join(c.dir, c.prefix+strings.ReplaceAll(host, "/", "%2F"))
}

// Load returns nil if a host has no facts that are fresh enough.
func (c *Cache) Load(host string) *value.Dict {
	if c == nil {
		return nil
	}
	if _, cleared := c.cleared.Load(host); cleared {
		return nil
	}
	info, err := os.Stat(c.path(host))
	if errors.Is(err, fs.ErrNotExist) || (err == nil && c.timeout > 0 && time.Since(info.ModTime()) > c.timeout) {
		return nil
	}
	var cached value.Value
	data, err := os.ReadFile(c.path(host))
	if err == nil {
		cached, err = pyjson.Loads(string(data))
	}
	facts, ok := cached.(*value.Dict)
	if !ok {
		c.warn(fmt.Sprintf("ignoring the cached facts in %s: %v", c.path(host), errors.Join(err, errors.New("not a JSON object"))))
	}
	return facts
}

// Save replaces a host's facts.
func (c *Cache) Save(host string, facts *value.Dict) {
	if c == nil {
		return
	}
	if err := c.write(c.path(host), facts); err != nil {
		c.warn("the fact cache cannot be written: " + err.Error())
		return
	}
	c.cleared.Delete(host)
}

// write replaces the file in one step, since another run may be reading it.
func (c *Cache) write(path string, facts *value.Dict) error {
	text, err := pyjson.Dumps(facts, pyjson.Options{Indent: "    ", SortKeys: true})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(c.dir, 0o777); err != nil {
		return err
	}
	return atomicfile.WriteCache(path, []byte(text))
}

// Remove forgets a host's facts.
func (c *Cache) Remove(host string) {
	if c == nil {
		return
	}
	c.cleared.Store(host, true)
	if err := os.Remove(c.path(host)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		c.warn("the fact cache cannot be cleared: " + err.Error())
	}
}
