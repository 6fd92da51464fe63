// Package npz reads the arrays that NumPy's savez writes. Their shapes are known before their values are read, so a caller
// can refuse a file at once, and no Python object is ever unpickled.
package npz

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// File is an open archive.
type File struct {
	archive *zip.ReadCloser
}

// Open opens an archive.
func Open(path string) (*File, error) {
	archive, err := zip.OpenReader(path)
	if errors.Is(err, zip.ErrFormat) {
		return nil, fmt.Errorf("%s is no .npz file, or is cut short: write it with numpy.savez", path)
	} else if err != nil {
		return nil, err
	}
	return &File{archive}, nil
}

// Close closes the archive.
func (f *File) Close() { _ = f.archive.Close() }

// Names lists the arrays.
func (f *File) Names() (names []string) {
	for _, entry := range f.archive.File {
		if name, isArray := strings.CutSuffix(entry.Name, ".npy"); isArray {
			names = append(names, name)
		}
	}
	return names
}

// Array is an array whose header has been read.
type Array struct {
	Name  string
	Shape []int
	entry *zip.File
	// kind and size are NumPy's: "f" and 8 for float64. The size of text counts its characters.
	kind    string
	size    int
	order   binary.ByteOrder
	fortran bool
}

// maxElements keeps the product of a shape from overflowing. Callers have far lower limits.
const maxElements = 1 << 50

var (
	typeField  = regexp.MustCompile(`'descr':\s*'([<>|=]?)([a-zA-Z])(\d*)[^']*'`)
	orderField = regexp.MustCompile(`'fortran_order':\s*(True|False)`)
	shapeField = regexp.MustCompile(`'shape':\s*\(([\dL,\s]*)\)`)
	digits     = regexp.MustCompile(`\d+`)
)

// Array reads the header of an array.
func (f *File) Array(name string) (*Array, error) {
	for _, entry := range f.archive.File {
		if entry.Name == name+".npy" {
			a := &Array{Name: name, entry: entry}
			return a, a.read(func(header string, _ io.Reader) error { return a.parse(header) })
		}
	}
	return nil, fmt.Errorf("there is no array %q", name)
}

// read hands a function the array's header and its data.
func (a *Array) read(use func(header string, data io.Reader) error) error {
	entry, err := a.entry.Open()
	if err == nil {
		defer func() { _ = entry.Close() }()
		data := bufio.NewReaderSize(entry, 1<<16)
		var header string
		if header, err = readHeader(data); err == nil {
			err = use(header, data)
		}
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("it is cut short")
	}
	if err != nil {
		return fmt.Errorf("the array %q: %w", a.Name, err)
	}
	return nil
}

func readHeader(r io.Reader) (string, error) {
	var start [8]byte
	if _, err := io.ReadFull(r, start[:]); err != nil {
		return "", err
	}
	if !bytes.HasPrefix(start[:], []byte("\x93NUMPY")) {
		return "", errors.New("it is not in NumPy's format")
	}
	// The header's length takes two bytes in version 1, and four after it.
	var length [4]byte
	width := 4
	if start[6] == 1 {
		width = 2
	}
	if _, err := io.ReadFull(r, length[:width]); err != nil {
		return "", err
	}
	header := make([]byte, min(binary.LittleEndian.Uint32(length[:]), 1<<16))
	_, err := io.ReadFull(r, header)
	return string(header), err
}

func (a *Array) parse(header string) error {
	dtype := typeField.FindStringSubmatch(header)
	order := orderField.FindStringSubmatch(header)
	shape := shapeField.FindStringSubmatch(header)
	if dtype == nil || order == nil || shape == nil {
		return errors.New("it has named fields, or a damaged header: save a plain array")
	}
	a.kind, a.fortran, a.order = dtype[2], order[1] == "True", binary.LittleEndian
	if dtype[1] == ">" {
		a.order = binary.BigEndian
	}
	if a.kind == "O" {
		return errors.New("it holds Python objects: save it with .astype(float), or with .astype(str) if it holds labels")
	}
	a.size, _ = strconv.Atoi(dtype[3])
	elements := 1.0
	for _, text := range digits.FindAllString(shape[1], -1) {
		length, err := strconv.Atoi(text)
		if elements *= float64(max(length, 1)); err != nil || elements > maxElements {
			return fmt.Errorf("its shape (%s) is too large", shape[1])
		}
		a.Shape = append(a.Shape, length)
	}
	return nil
}

// Len returns the number of elements.
func (a *Array) Len() int {
	elements := 1
	for _, length := range a.Shape {
		elements *= length
	}
	return elements
}

// IsFloat32 says that the values were rounded to single precision.
func (a *Array) IsFloat32() bool { return a.kind == "f" && a.size == 4 }
