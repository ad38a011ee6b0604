package catalog

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/internal/manifest"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// MaxPluginSize is the size of the largest .wasm file, in bytes.
const MaxPluginSize = 64 << 20

type place struct{ kind, folder, setting string }

// places says where each kind of plugin is looked for: in this folder of a playbook or role, and in those that the setting lists.
var places = []place{
	{protocol.KindModule, "library", "DEFAULT_MODULE_PATH"},
	{protocol.KindAction, "action_plugins", "DEFAULT_ACTION_PLUGIN_PATH"},
	{protocol.KindFilter, "filter_plugins", "DEFAULT_FILTER_PLUGIN_PATH"},
	{protocol.KindTest, "test_plugins", "DEFAULT_TEST_PLUGIN_PATH"},
	{protocol.KindLookup, "lookup_plugins", "DEFAULT_LOOKUP_PLUGIN_PATH"},
	{protocol.KindInventory, "inventory_plugins", "DEFAULT_INVENTORY_PLUGIN_PATH"},
	{protocol.KindVars, "vars_plugins", "DEFAULT_VARS_PLUGIN_PATH"},
	{protocol.KindCallback, "callback_plugins", "DEFAULT_CALLBACK_PLUGIN_PATH"},
	{"module_utils", "module_utils", "DEFAULT_MODULE_UTILS_PATH"},
	{"doc_fragments", "doc_fragments", "DOC_FRAGMENT_PLUGIN_PATH"},
}

// Folder may hold plugins, and need not exist. Kind is that of its Python files; a .wasm file offers what its manifest says.
type Folder struct{ Kind, Dir string }

// ConfiguredFolders returns the folders of --module-path and of the settings, which list reads, in the order of the search.
func ConfiguredFolders(modulePath []string, list func(setting string) []string) []Folder {
	var folders []Folder
	for _, dir := range modulePath {
		folders = append(folders, Folder{protocol.KindModule, dir})
	}
	for _, p := range places {
		for _, dir := range list(p.setting) {
			folders = append(folders, Folder{p.kind, dir})
		}
	}
	return folders
}

// FoldersIn returns the plugin folders of a playbook's or a role's folder.
func FoldersIn(dir string) []Folder {
	folders := make([]Folder, len(places))
	for i, p := range places {
		folders[i] = Folder{p.kind, filepath.Join(dir, p.folder)}
	}
	return folders
}

// FolderFor names the folder in which a project keeps plugins of a kind.
func FolderFor(kind string) string { return mainPlace(kind).folder }

// CollectionFolder names the folder, below a collection's plugins, and the section of its routing that are for a kind.
func CollectionFolder(kind string) string {
	if kind == protocol.KindModule {
		return "modules"
	}
	return kind
}

// SettingFor names the setting that lists further folders like FolderFor's.
func SettingFor(kind string) string { return mainPlace(kind).setting }

func mainPlace(kind string) place {
	return places[slices.IndexFunc(places, func(p place) bool { return p.kind == kind })]
}

// IsFolderName reports whether a playbook's or a role's folder of this name is searched for plugins.
func IsFolderName(name string) bool {
	return slices.ContainsFunc(places, func(p place) bool { return p.folder == name })
}

// Files returns the folder's .wasm files.
func (f Folder) Files() (files []string, err error) {
	entries, err := os.ReadDir(f.Dir)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	}
	for _, entry := range entries {
		if name := entry.Name(); strings.EqualFold(filepath.Ext(name), ".wasm") && name[0] != '.' {
			files = append(files, filepath.Join(f.Dir, name))
		}
	}
	return files, err
}

// AddFolders adds the plugins in folders. Of two with one name, the first to be added counts.
// Adding a folder again costs nothing. An error means that a plugin may not run at all,
// and should end the run: it is corrupt, changed, or not approved in the lock.
func (c *Catalog) AddFolders(folders []Folder) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, folder := range folders {
		err, seen := c.folders[folder]
		if !seen {
			err = c.addFolder(folder)
			c.folders[folder] = err
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Catalog) addFolder(folder Folder) error {
	if err := c.options.Python.AddFolder(folder); err != nil {
		return err
	}
	if dir := filepath.Dir(folder.Dir); filepath.Base(folder.Dir) == FolderFor(protocol.KindFilter) && !slices.Contains(c.playDirs, dir) {
		c.playDirs = append(c.playDirs, dir)
	}
	files, err := folder.Files()
	for i := 0; err == nil && i < len(files); i++ {
		err = c.addLoaded(files[i])
	}
	return err
}

// LockedFiles returns the files of the plugins that the lock names, in the order of the search.
func (c *Catalog) LockedFiles() (files []string) {
	for _, name := range c.lockedNames() {
		files = append(files, filepath.Join(c.options.ProjectDir, c.lock.Plugins[name].File))
	}
	return files
}

func (c *Catalog) lockedNames() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.lock.Plugins)), func(name string) bool { return c.lock.Plugins[name].File == "" })
}

// AddLocked adds the plugins that the lock names, so that they serve a playbook wherever it lies.
func (c *Catalog) AddLocked() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, name := range c.lockedNames() {
		file := c.lock.Plugins[name].File
		err := c.addLoaded(filepath.Join(c.options.ProjectDir, file))
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s names the plugin %s, but there is no %s; restore it with: wasible plugin install", lock.Name, name, file)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addLoaded finds corrupt code before a play has changed anything.
func (c *Catalog) addLoaded(file string) error {
	runner, err := c.addFile(file)
	if err != nil {
		return err
	}
	return checkCode(runner, file)
}

func checkCode(runner Runner, file string) error {
	if runner.Loader == nil {
		return nil
	}
	if err := runner.Loader.Load(context.Background()); err != nil {
		return diag.Errorf(value.Pos{File: file}, "the plugin's code is corrupt or cannot be run: %w", err)
	}
	return nil
}

// AddFile adds one plugin as AddFolders does, but leaves its code unchecked until it is used.
func (c *Catalog) AddFile(file string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, err := c.addFile(file)
	return err
}

func (c *Catalog) addFile(file string) (Runner, error) {
	wasm, m, err := ReadPlugin(file)
	if err != nil {
		return Runner{}, err
	}
	definitions := Describe(m, file)
	runner, err := c.openApproved(file, wasm, m, definitions)
	if err != nil {
		return Runner{}, err
	}
	for _, d := range definitions {
		key := lock.Entry{Kind: d.Kind, Name: d.Name}
		if first := c.outside[key]; first != nil && first.digest != d.digest {
			c.options.Warn(fmt.Sprintf("the %s of %s hides the one of %s", key, first.File, file))
		}
		c.enter(d)
	}
	return runner, nil
}

// openApproved gives a file's definitions their grants and their runner.
func (c *Catalog) openApproved(file string, wasm []byte, m *protocol.Manifest, definitions []*Definition) (Runner, error) {
	digest := lock.Digest(wasm)
	if err := c.approve(file, m.Name, digest, definitions); err != nil {
		return Runner{}, diag.Errorf(value.Pos{File: file}, "%w", err)
	}
	runner := c.open(outsideCode(wasm, m, digest))
	for _, d := range definitions {
		d.Runner, d.digest = runner, digest
	}
	return runner, nil
}

// outsideCode keeps the bytes, so that those that were hashed are those that run.
func outsideCode(wasm []byte, m *protocol.Manifest, digest string) Code {
	return Code{Manifest: m, Trust: Confined, Digest: digest, Read: func() ([]byte, error) { return wasm, nil }}
}

// ReadPlugin returns a .wasm file and its checked manifest.
func ReadPlugin(file string) ([]byte, *protocol.Manifest, error) {
	info, err := os.Stat(file)
	if err != nil {
		return nil, nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > MaxPluginSize {
		return nil, nil, diag.Errorf(value.Pos{File: file}, "a plugin must be a regular file of at most %d MiB", MaxPluginSize>>20)
	}
	wasm, err := os.ReadFile(file)
	if err != nil {
		return nil, nil, err
	}
	m, err := manifest.Read(wasm)
	if err != nil {
		return nil, nil, diag.Errorf(value.Pos{File: file}, "%w", err)
	}
	return wasm, m, nil
}
