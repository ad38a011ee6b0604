package guest

import (
	"bytes"
	"os"
	"testing"
)

func TestAMemoryThatIsUsedAgainHoldsOnlyItsImage(t *testing.T) {
	imageOf := func(content []byte) *Image {
		file, err := os.CreateTemp(t.TempDir(), "")
		if err == nil {
			t.Cleanup(func() { _ = file.Close() })
			_, err = file.Write(content)
		}
		if err != nil {
			t.Fatal(err)
		}
		return NewImage(file, int64(len(content)))
	}
	kept := &spares{}
	defer kept.drain()
	// The last is more than is ever rewound.
	for i, size := range []int{pageSize, pageSize, mostRewound + 2*pageSize} {
		content := bytes.Repeat([]byte{byte(i + 1)}, size)
		program, want := &Program{image: imageOf(content), spares: kept}, append(content, make([]byte, pageSize)...)
		for _, instance := range []string{"first", "second"} {
			a := &arena{limit: 2 * mostRewound, program: program}
			memory := a.Allocate(0, a.limit).Reallocate(uint64(len(want)))
			if !bytes.Equal(memory, want) {
				t.Errorf("the %s instance of program %d starts with other bytes", instance, i)
			}
			copy(memory, bytes.Repeat([]byte{0xff}, len(memory)))
			a.release()
		}
	}
}
