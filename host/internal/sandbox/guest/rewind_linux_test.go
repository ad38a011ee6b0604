package guest

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
)

func TestAMemoryThatIsUsedAgainHasNothingOfItsLastUse(t *testing.T) {
	const imageSize, grown = 16 * pageSize, 20 * pageSize
	random := rand.New(rand.NewPCG(1, 2))
	want := make([]byte, grown)
	for i := range imageSize {
		want[i] = byte(random.Uint32())
	}
	path := filepath.Join(t.TempDir(), "image")
	if err := os.WriteFile(path, want[:imageSize], 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	kept := &spares{}
	defer kept.drain()
	image := NewImage(file, imageSize)
	ours, another := &Program{image: image, spares: kept}, &Program{image: image, spares: kept}
	use := func(p *Program) *space {
		a := &arena{limit: 1 << 30, program: p}
		defer a.release()
		memory := a.Allocate(0, 1<<30).Reallocate(grown)
		if !bytes.Equal(memory, want) {
			t.Fatal("the memory is not the image, and then zeros")
		}
		for range 100 {
			memory[random.IntN(grown)]++
		}
		return a.reserved[0]
	}
	first := use(ours)
	for range 20 {
		if use(ours) != first {
			t.Fatal("the memory was not used again")
		}
	}
	if use(another) == first {
		t.Error("another program has got it")
	}
}
