package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
)

// Format is the version of the entries that this release writes.
const Format = 1

// An entry is one line of JSON, a gob value, and the SHA-256 of both.
type header struct {
	Format int    `json:"varpath_store"`
	Hash   string `json:"key"`
	Label  string `json:"label"`
}

var errNewer = errors.New("it was written by a newer varpath")

func encode(key Key, value any) ([]byte, error) {
	var buffer bytes.Buffer
	if err := json.NewEncoder(&buffer).Encode(header{Format, key.Hash, key.Label}); err != nil {
		return nil, err
	}
	if err := gob.NewEncoder(&buffer).Encode(value); err != nil {
		return nil, err
	}
	sum := sha256.Sum256(buffer.Bytes())
	return append(buffer.Bytes(), sum[:]...), nil
}

func decode(data []byte, key Key, value any) error {
	line, rest, _ := bytes.Cut(data, []byte("\n"))
	var head header
	if json.Unmarshal(line, &head) != nil || head.Format < 1 || len(rest) < sha256.Size {
		return errors.New("it is damaged: its header is missing")
	}
	body := len(data) - sha256.Size
	if sum := sha256.Sum256(data[:body]); !bytes.Equal(sum[:], data[body:]) {
		return errors.New("it is damaged: its checksum is wrong")
	}
	if head.Format > Format {
		return errNewer
	}
	if head.Hash != key.Hash {
		return fmt.Errorf("it holds another result, %s", head.Label)
	}
	return gob.NewDecoder(bytes.NewReader(rest)).Decode(value)
}
