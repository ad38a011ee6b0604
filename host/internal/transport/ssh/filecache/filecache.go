// Package filecache keeps parsed files for as long as they stay the same.
// A play may well write a key or a known host and then use it.
package filecache

import (
	"fmt"
	"io/fs"
	"os"
	"sync"
)

// Cache is safe for concurrent use, and its zero value is ready.
type Cache[T any] struct {
	mu    sync.Mutex
	files map[string]entry[T]
}

type entry[T any] struct {
	info    fs.FileInfo
	content T
}

// Load returns what parse makes of the file.
func (c *Cache[T]) Load(path string, parse func([]byte) (T, error)) (content T, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	info, err := os.Stat(path)
	if err != nil {
		return content, err
	}
	if old, ok := c.files[path]; ok && old.info.Size() == info.Size() && old.info.ModTime().Equal(info.ModTime()) {
		return old.content, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return content, err
	}
	content, err = parse(data)
	if err != nil {
		return content, fmt.Errorf("%s: %w", path, err)
	}
	if c.files == nil {
		c.files = map[string]entry[T]{}
	}
	c.files[path] = entry[T]{info, content}
	return content, nil
}
