package guest

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"

	"github.com/wasible/wasible/internal/wasmfile"
)

// wazero validates every function of a module before it looks in its cache,
// which is most of the time that loading a large one takes. So the code of a
// trusted module is filed under its outline, which has nothing to validate.

// outline returns a module whose functions only trap, and which differs from
// any other module's outline by a digest of the real ones.
func outline(wasm []byte) ([]byte, error) {
	var digest [sha256.Size]byte
	outlined, err := wasmfile.Rewrite(wasm, func(id byte, section *wasmfile.Reader) []byte {
		if id != wasmfile.Code {
			return section.Rest
		}
		digest = sha256.Sum256(section.Rest)
		n := section.Count()
		code := binary.AppendUvarint(nil, n)
		for range n {
			code = append(code, 3, 0, 0x00, 0x0b) // the size, no locals, unreachable, end
		}
		return code
	})
	return wasmfile.AppendSized(append(outlined, wasmfile.Custom), []byte("\x04code"), digest[:]), err
}

// refile gives the entry's one file the name under which wazero will look for the outline's code.
func (e cacheEntry) refile(outlined []byte, compile compiler) error {
	scratch := filepath.Join(string(e), "outline")
	defer func() { _ = os.RemoveAll(scratch) }()
	if _, err := compile(outlined, scratch); err != nil {
		return err
	}
	code, stub := cachedFiles(e.code()), cachedFiles(scratch)
	if len(code) != 1 || len(stub) != 1 {
		return errors.New("the cache is not laid out as expected")
	}
	return os.Rename(filepath.Join(e.code(), code[0]), filepath.Join(e.code(), stub[0]))
}
