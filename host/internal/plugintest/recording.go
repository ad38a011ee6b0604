package plugintest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/wasible/wasible/host/internal/atomicfile"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

const recordingVersion = 1

// A recording has what a real host answered to the cases of one file. It holds
// the calls as the plugin made them, so it does not depend on how wasible carries them out.
type recording struct {
	Version int              `json:"version"`
	Cases   map[string]*take `json:"cases"`
}

// A take is the recording of one case.
type take struct {
	Host    string            `json:"host"`
	Scratch string            `json:"tmp"`
	Setting wireValue         `json:"setting"`
	Paths   map[string]string `json:"paths,omitempty"` // with ~ and $NAME expanded
	// ControllerPaths are the same for the controller.
	ControllerPaths map[string]string `json:"controller_paths,omitempty"`
	Runs            map[string]*run   `json:"runs"`
}

type run struct {
	Calls  []call    `json:"calls"`
	Result wireValue `json:"result"`
}

type call struct {
	Op     wireOp     `json:"op"`
	Result wireResult `json:"result"`
}

// These three are stored in the protocol's own form.
type (
	wireValue  struct{ value.Value }
	wireOp     struct{ protocol.Op }
	wireResult struct{ protocol.Result }
)

func (w wireValue) MarshalJSON() ([]byte, error)  { return protocol.AppendValue(nil, w.Value) }
func (w wireOp) MarshalJSON() ([]byte, error)     { return protocol.Append(nil, &w.Op) }
func (w wireResult) MarshalJSON() ([]byte, error) { return protocol.Append(nil, &w.Result) }

func (w *wireOp) UnmarshalJSON(data []byte) error     { return protocol.ParseStrict(data, &w.Op) }
func (w *wireResult) UnmarshalJSON(data []byte) error { return protocol.ParseStrict(data, &w.Result) }

func (w *wireValue) UnmarshalJSON(data []byte) (err error) {
	w.Value, err = protocol.ParseValue(data)
	return err
}

// loadRecording returns an empty recording where there is none.
func loadRecording(path string) (*recording, error) {
	var r recording
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &r, nil
	} else if err != nil {
		return nil, err
	}
	err = json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &r)
	if r.Version != recordingVersion && (err == nil || r.Version != 0) {
		err = fmt.Errorf("this wasible reads recordings of version %d, not %d", recordingVersion, r.Version)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &r, nil
}

func (r *recording) save(path string) error {
	if len(r.Cases) == 0 {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", " ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(r); err != nil {
		return err
	}
	return atomicfile.Write(path, text.Bytes())
}
