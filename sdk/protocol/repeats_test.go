package protocol

import (
	"slices"
	"testing"

	"github.com/wasible/wasible/sdk/value"
)

func TestRepeatsSurviveACopy(t *testing.T) {
	list := value.NewList(value.NewList())
	dict := value.NewDict("a", list)
	original := value.NewList(list, value.Tuple{dict, dict}, value.NewList(value.NewList()))
	want := []int{4, 1, 5, 3}
	if got := FindRepeats(original); !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
	copied := value.Copy(original)
	LinkRepeats(copied, want)
	if !value.Equal(copied, original) || !slices.Equal(FindRepeats(copied), want) {
		t.Errorf("got %s with repeats %v", value.Repr(copied), FindRepeats(copied))
	}
}
