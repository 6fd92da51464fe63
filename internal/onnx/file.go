package onnx

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// MaxBytes is the largest size of an ONNX file together with the weights that it keeps in other files.
const MaxBytes int64 = 4 << 30

var errNotONNX = errors.New("it cannot be read as ONNX: it is cut short, or it is another kind of file")

// fingerprint returns the hash of a model's file and of its external weights, which must lie in the model's own folder.
func fingerprint(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", errors.Unwrap(err) // the caller names the file
	}
	if !info.Mode().IsRegular() {
		return "", errors.New("it is not a file")
	}
	size := info.Size()
	if err := checkSize(size); err != nil {
		return "", err
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	locations := map[string]bool{}
	if err := findLocations(content, model, 0, locations); err != nil {
		return "", err
	}
	hash := sha256.New()
	hash.Write(content)
	for _, location := range slices.Sorted(maps.Keys(locations)) {
		if size, err = addWeights(hash, filepath.Dir(path), location, size); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), nil
}

// addWeights copies one file of weights into the hash, and returns the model's size with it.
func addWeights(hash io.Writer, folder, location string, size int64) (int64, error) {
	file, err := os.OpenInRoot(folder, location) // neither ".." nor a link leads out of the folder
	if errors.Is(err, os.ErrNotExist) {
		return 0, fmt.Errorf("it keeps its weights in %q, which is not beside it: copy that file too", location)
	} else if err != nil {
		return 0, fmt.Errorf("it keeps its weights in %q, and they are read only from the model's own folder: %w", location, err)
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return 0, err
	}
	size += info.Size()
	if err := checkSize(size); err != nil {
		return 0, err
	}
	_, err = io.Copy(hash, file)
	return size, err
}

func checkSize(size int64) error {
	if size > MaxBytes {
		return fmt.Errorf("with its weights it has %.1f GiB, and the limit is %d GiB", float64(size)/(1<<30), MaxBytes>>30)
	}
	return nil
}

// message is a kind of message in onnx.proto that can hold a tensor.
type message int

const (
	model message = iota
	graph
	function
	node
	attribute
	sparseTensor
	tensor
	externalEntry
)

// children gives the fields through which each kind of message holds others. The binding does not tell where a model's
// weights are, and this small part of the schema is all that it takes to find out.
var children = map[message]map[protowire.Number]message{
	model:        {7: graph, 25: function},
	graph:        {1: node, 5: tensor, 15: sparseTensor},
	function:     {7: node, 11: attribute},
	node:         {5: attribute},
	attribute:    {5: tensor, 6: graph, 10: tensor, 11: graph, 22: sparseTensor, 23: sparseTensor},
	sparseTensor: {1: tensor, 2: tensor},
	tensor:       {13: externalEntry},
}

// findLocations adds the files that a message's tensors refer to.
func findLocations(data []byte, kind message, depth int, locations map[string]bool) error {
	const maxDepth = 100 // as in the protocol buffers' own parser
	if depth > maxDepth {
		return errNotONNX
	}
	var key, value string
	for len(data) > 0 {
		number, wireType, length := protowire.ConsumeField(data)
		if length < 0 {
			return errNotONNX
		}
		field := data[:length]
		data = data[length:]
		if wireType != protowire.BytesType {
			continue
		}
		_, _, tagLength := protowire.ConsumeTag(field)
		content, _ := protowire.ConsumeBytes(field[tagLength:])
		child, isMessage := children[kind][number]
		switch {
		case isMessage:
			if err := findLocations(content, child, depth+1, locations); err != nil {
				return err
			}
		case kind == externalEntry && number == 1:
			key = string(content)
		case kind == externalEntry && number == 2:
			value = string(content)
		}
	}
	if key == "location" {
		locations[value] = true
	}
	return nil
}
