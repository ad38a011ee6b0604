package certificates

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/wasible/wasible/plugins/internal/pki/der"
	"github.com/wasible/wasible/plugins/internal/pki/keys"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
)

const labelDH = "DH PARAMETERS"

// The search takes minutes in WebAssembly at the larger size, and would take hours at twice that.
const smallestDH, largestOwnDH = 512, 2048

func dhParameters(t *plugin.Task) error {
	file, err := openOutput(t, anyMode)
	if err != nil {
		return err
	}
	size := t.Int("size")
	err = file.settle(func(content []byte) (producer, error) {
		if bits, known := dhSize(content); known && bits == size && !t.Bool("force") {
			return nil, nil
		}
		return func() ([]byte, error) { return generateDH(t, size) }, nil
	})
	if err != nil {
		return err
	}
	t.Set("size", int64(size))
	file.report("dhparams", asText)
	return nil
}

func dhSize(content []byte) (bits int, known bool) {
	blocks := der.Blocks(content, labelDH, "X9.42 "+labelDH)
	if blocks == nil {
		return 0, false
	}
	numbers, err := der.ParseSequence(blocks[0].Bytes, der.Integer, der.Integer)
	return numbers.At(0).Int().BitLen(), err == nil
}

func generateDH(t *plugin.Task, size int) ([]byte, error) {
	if size < smallestDH {
		return nil, errors.New("DH parameters must have at least 512 bits")
	}
	made := hostOrController.openssl(t, "dhparam", strconv.Itoa(size))
	if bits, known := dhSize(made); known && bits == size {
		numbers, _ := der.Parse(der.Blocks(made, labelDH, "X9.42 "+labelDH)[0].Bytes)
		return der.PEM(labelDH, der.Seq(numbers.At(0).Raw, numbers.At(1).Raw)), nil // newer versions add a length, which Ansible's files lack
	}
	if size > largestOwnDH {
		return nil, fmt.Errorf("making DH parameters of %d bits needs the openssl program, on the host or the controller", size)
	}
	// Only a call to the host lets the run be interrupted.
	prime, err := keys.SafePrime(size, func() error {
		_, err := t.One(protocol.Op{Op: protocol.OpSleep})
		return err
	})
	if err != nil {
		return nil, err
	}
	return der.PEM(labelDH, der.Seq(der.Int(prime), der.Small(2))), nil
}
