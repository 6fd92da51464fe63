package engine

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"math"
)

// Weights is a flat weight vector that is stored as little-endian float32: as raw bytes in gob,
// and as base64 in JSON.
type Weights []float32

// MarshalBinary implements encoding.BinaryMarshaler.
func (w Weights) MarshalBinary() ([]byte, error) {
	return binary.Append(nil, binary.LittleEndian, []float32(w))
}

// UnmarshalBinary implements encoding.BinaryUnmarshaler.
func (w *Weights) UnmarshalBinary(data []byte) error {
	if len(data)%4 != 0 {
		return fmt.Errorf("%d bytes are not a whole number of weights", len(data))
	}
	*w = make(Weights, len(data)/4)
	_, err := binary.Decode(data, binary.LittleEndian, []float32(*w))
	return err
}

// MarshalText implements encoding.TextMarshaler.
func (w Weights) MarshalText() ([]byte, error) {
	data, err := w.MarshalBinary()
	return base64.StdEncoding.AppendEncode(nil, data), err
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (w *Weights) UnmarshalText(text []byte) error {
	data, err := base64.StdEncoding.AppendDecode(nil, text)
	if err != nil {
		return err
	}
	return w.UnmarshalBinary(data)
}

// Validate reports an error unless the weights are finite and fill the layout.
func (w Weights) Validate(layout Layout) error {
	if len(w) != layout.Size() {
		return fmt.Errorf("the network has %d weights where its settings need %d", len(w), layout.Size())
	}
	for _, v := range w {
		if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
			return fmt.Errorf("the network has a weight of %g", v)
		}
	}
	return nil
}
